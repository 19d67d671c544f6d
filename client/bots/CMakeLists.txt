yearworm_library(yearworm_client_bots SOURCES bot.cc DEPS yearworm::game_messages)
