#include "services/common/server/json_printer.h"

#include <random>

#include "api/library_versions.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "yearworm/deck/v1/deck_service.pb.h"
#include "yearworm/game/v1/admin_service.pb.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm {
namespace {

namespace pb = google::protobuf;

// Sets about half of the fields, or with `all` every one. Fails for a kind that the printer lacks.
void FillAtRandom(pb::Message& message, bool all, int depth, std::mt19937& random) {
  const std::vector<std::string> texts = {"", "Ann", "\"q\" \\ </b>", "line\n\t\x01", "Björk 🎵"};
  const pb::Reflection& fields = *message.GetReflection();
  const pb::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor* field = type.field(i);
    ASSERT_FALSE(field->is_map()) << field->full_name();
    const auto put = [&](auto set, auto add, auto value) {
      (fields.*(field->is_repeated() ? add : set))(&message, field, value);
    };
    using R = pb::Reflection;
    for (int count = all ? 1 : static_cast<int>(random() % 4) - 1; count > 0; --count) {
      // Small enough for a timestamp's seconds and nanoseconds.
      const int number = static_cast<int>(random() % 3 * (random() % 400'000'000));
      switch (field->cpp_type()) {
        case pb::FieldDescriptor::CPPTYPE_INT32:
          put(&R::SetInt32, &R::AddInt32, type.well_known_type() ? number : -number);
          break;
        case pb::FieldDescriptor::CPPTYPE_INT64:
          put(&R::SetInt64, &R::AddInt64, number);
          break;
        case pb::FieldDescriptor::CPPTYPE_UINT64:
          put(&R::SetUInt64, &R::AddUInt64, ~static_cast<uint64_t>(number));
          break;
        case pb::FieldDescriptor::CPPTYPE_BOOL:
          put(&R::SetBool, &R::AddBool, number % 2 == 1);
          break;
        case pb::FieldDescriptor::CPPTYPE_ENUM:
          put(&R::SetEnumValue, &R::AddEnumValue, number % 7);
          break;
        case pb::FieldDescriptor::CPPTYPE_STRING:
          field->is_repeated() ? fields.AddString(&message, field, texts[number % texts.size()])
                               : fields.SetString(&message, field, texts[number % texts.size()]);
          break;
        case pb::FieldDescriptor::CPPTYPE_MESSAGE:
          if (depth == 0) break;
          FillAtRandom(field->is_repeated() ? *fields.AddMessage(&message, field)
                                            : *fields.MutableMessage(&message, field),
                       all, depth - 1, random);
          break;
        default:
          FAIL() << "PrintJson() cannot write " << field->full_name();
      }
    }
  }
}

void ExpectProtobufsOwnJson(const pb::Descriptor& type, bool all, std::mt19937& random) {
  const std::unique_ptr<pb::Message> message(
      pb::MessageFactory::generated_factory()->GetPrototype(&type)->New());
  FillAtRandom(*message, all, /*depth=*/8, random);
  const std::string binary = message->SerializeAsString();
  std::string json;
  ASSERT_TRUE(PrintJson(type, binary, json));
  ASSERT_EQ(nlohmann::json::parse(json),
            nlohmann::json::parse(ProtoToJson(*message, /*camel_case=*/true)))
      << type.full_name();
}

TEST(JsonPrinter, WritesEveryResponseAsProtobufDoes) {
  std::mt19937 random(1);
  for (const pb::Descriptor* request :
       {game::v1::GetMatchRequest::descriptor(), game::v1::ListMatchesRequest::descriptor(),
        deck::v1::DealRequest::descriptor()}) {
    const pb::ServiceDescriptor& service = *request->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) {
      for (int round = 0; round < 20; ++round) {
        ExpectProtobufsOwnJson(*service.method(i)->output_type(), round == 0, random);
      }
    }
  }
}

TEST(JsonPrinter, RefusesBytesThatAreNoMessage) {
  std::string json;
  EXPECT_FALSE(PrintJson(*game::v1::GetMatchResponse::descriptor(), "\xff", json));
}

}  // namespace
}  // namespace yearworm
