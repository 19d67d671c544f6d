// A service's settings. Each is a flag, and an environment variable that the flag overrides:
// --max-streams is YEARWORM_MAX_STREAMS.
#ifndef YEARWORM_SERVICES_COMMON_FLAGS_H_
#define YEARWORM_SERVICES_COMMON_FLAGS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}  // namespace CLI

namespace yearworm {

// Each `value` holds the default, and must outlive Parse(). Names come without dashes in front.
class Flags {
 public:
  Flags(const std::string& program, const std::string& description);
  ~Flags();

  void Add(const std::string& name, std::string& value, const std::string& help);
  void Add(const std::string& name, bool& value, const std::string& help);
  void Add(const std::string& name, int& value, int minimum, const std::string& help);
  void AddChoice(const std::string& name, std::string& value,
                 const std::vector<std::string>& choices, const std::string& help);

  // A setting with no flag, which would show in the process list. It comes from its variable, or
  // from the file that the variable with _FILE appended names.
  void AddSecret(const std::string& name, std::string& value, const std::string& help);

  // Returns the exit status if the program should stop: after --help, --version or a mistake.
  std::optional<int> Parse(int argc, char** argv);

 private:
  struct Secret {
    std::string variable;
    std::string* value;
  };

  std::unique_ptr<CLI::App> app_;
  std::vector<Secret> secrets_;
  std::string secrets_help_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_FLAGS_H_
