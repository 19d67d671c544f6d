// gRPC's reflection protocol, by which tools such as grpcurl learn the API from the server.

#include <set>

#include "google/protobuf/descriptor.pb.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "services/common/server/call.h"
#include "services/common/server/health.h"

namespace yearworm {
namespace {

using google::protobuf::FileDescriptor;
using Request = grpc::reflection::v1::ServerReflectionRequest;
using Response = grpc::reflection::v1::ServerReflectionResponse;

void AddWithImports(const FileDescriptor& file, std::set<const FileDescriptor*>& added,
                    Response& response) {
  if (!added.insert(&file).second) return;
  google::protobuf::FileDescriptorProto proto;
  file.CopyTo(&proto);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i)
    AddWithImports(*file.dependency(i), added, response);
}

// Leaves `response` as it is if there is nothing to tell.
void Describe(const Dispatcher& dispatcher, const Request& request, Response& response) {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  const FileDescriptor* file = nullptr;
  if (request.has_list_services()) {
    std::set<std::string> names;
    for (const Route& route : dispatcher.routes()) {
      if (route.method.descriptor != nullptr)
        names.emplace(route.method.descriptor->service()->full_name());
    }
    for (const std::string& name : names)
      response.mutable_list_services_response()->add_service()->set_name(name);
  } else if (request.has_file_by_filename()) {
    file = pool.FindFileByName(request.file_by_filename());
  } else if (request.has_file_containing_symbol()) {
    file = pool.FindFileContainingSymbol(request.file_containing_symbol());
  } else if (const auto* type =
                 pool.FindMessageTypeByName(request.all_extension_numbers_of_type())) {
    // Only options are extended, and those come with the files that use them.
    response.mutable_all_extension_numbers_response()->set_base_type_name(
        std::string{type->full_name()});
  }
  std::set<const FileDescriptor*> added;
  if (file != nullptr) AddWithImports(*file, added, response);
}

class ReflectionStream final : public StreamHandler {
 public:
  ReflectionStream(const Dispatcher& dispatcher, Call& call)
      : dispatcher_(dispatcher), call_(call) {}

  void OnOpen() override { OnWritten(); }

  void OnMessage(const absl::Status& status) override {
    if (!status.ok()) return call_.Finish(absl::IsCancelled(status) ? absl::OkStatus() : status);
    Response response;
    response.set_valid_host(request_.host());
    *response.mutable_original_request() = request_;
    response.mutable_error_response()->set_error_code(
        static_cast<int>(absl::StatusCode::kNotFound));
    response.mutable_error_response()->set_error_message("The server knows no such thing.");
    Describe(dispatcher_, request_, response);
    if (call_.Write(nullptr, response.SerializeAsString())) OnWritten();
  }

  void OnWritten() override { call_.Read(request_, /*may_wait=*/false); }
  void OnClosed() override {}

 private:
  const Dispatcher& dispatcher_;
  Call& call_;
  Request request_;
};

}  // namespace

void AddReflection(Dispatcher& dispatcher) {
  dispatcher.Add({.descriptor = Request::descriptor()->file()->service(0)->method(0),
                  .limits = kOpenRequest,
                  .lane = &kStandardStreamsLane,
                  .function = Method::Stream([&dispatcher](Call& call) {
                    return std::make_shared<ReflectionStream>(dispatcher, call);
                  })});
}

}  // namespace yearworm
