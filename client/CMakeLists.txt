add_subdirectory(bots)
add_subdirectory(deck)
add_subdirectory(load)
add_subdirectory(play)
