#include "client/cli/saved_groups.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "client/launcher/files.h"

namespace yearworm::client {
namespace {

class SavedGroupsTest : public ::testing::Test {
 protected:
  ~SavedGroupsTest() override { std::filesystem::remove_all(home_); }

  const std::filesystem::path home_ = ::testing::TempDir() + NewSecret();
  const SavedGroups saved_{home_};
};

TEST_F(SavedGroupsTest, KeepsOneSecretForAnyName) {
  std::map<std::string, std::string> made;
  for (const char* name : {"home", "Home", "a=b\nc", "../up", "봄날"}) {
    made[name] = saved_.FindOrAdd(name).value();
    EXPECT_EQ(saved_.FindOrAdd(name).value(), made[name]);
  }
  EXPECT_EQ(saved_.Secrets(), made);
}

TEST_F(SavedGroupsTest, TerminalsThatStartAtOnceAgreeOnEachSecret) {
  std::vector<std::string> secrets(8);
  std::vector<std::jthread> threads(secrets.size());
  for (size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, i] { secrets[i] = *saved_.FindOrAdd(std::to_string(i % 2)); });
  }
  threads.clear();
  for (size_t i = 0; i < secrets.size(); ++i) {
    EXPECT_EQ(secrets[i], saved_.Secrets()[std::to_string(i % 2)]);
  }
  EXPECT_NE(secrets[0], secrets[1]);
}

}  // namespace
}  // namespace yearworm::client
