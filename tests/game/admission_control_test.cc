#include "services/game/app/admission_control.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/refusal.h"
#include "services/common/credentials.h"

namespace yearworm::game {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(RateLimiter, AllowsAMinutesWorthAtOnceAndThenOneAtATime) {
  RateLimiter limiter(6);
  const absl::Duration start = absl::Hours(1);
  for (int i = 0; i < 6; ++i) {
    EXPECT_EQ(limiter.Wait("a", start), absl::ZeroDuration());
    limiter.Use("a", start);
  }
  EXPECT_EQ(limiter.Wait("a", start), absl::Seconds(10));
  EXPECT_EQ(limiter.Wait("a", start + absl::Seconds(10)), absl::ZeroDuration());
  EXPECT_EQ(limiter.Wait("b", start), absl::ZeroDuration());
}

TEST(RateLimiter, ZeroIsNoLimit) {
  RateLimiter limiter(0);
  for (int i = 0; i < 1000; ++i) limiter.Use("a", absl::Hours(1));
  EXPECT_EQ(limiter.Wait("a", absl::Hours(1)), absl::ZeroDuration());
}

TEST(NetworkOf, IgnoresThePortAndTheHostPartOfAnIpv6Address) {
  EXPECT_EQ(NetworkOf("ipv4:192.0.2.1:4000"), NetworkOf("192.0.2.1"));
  EXPECT_NE(NetworkOf("192.0.2.1"), NetworkOf("192.0.2.2"));
  EXPECT_EQ(NetworkOf("ipv6:%5B2001:db8::1%5D:4000"), NetworkOf("2001:db8::2"));
  EXPECT_NE(NetworkOf("2001:db8::1"), NetworkOf("2001:db8:0:1::1"));
  EXPECT_NE(NetworkOf("::ffff:192.0.2.1"), NetworkOf("::ffff:192.0.2.2"));
}

TEST(ParseAppKeys, ReadsOptionalLimits) {
  const auto apps = ParseAppKeys("tv:0123456789abcdef, bot:fedcba9876543210::50\n");
  ASSERT_TRUE(apps.ok());
  ASSERT_EQ(apps->size(), 2U);
  EXPECT_EQ(apps->at(0).key, "0123456789abcdef");
  EXPECT_EQ(apps->at(1).name, "bot");
  EXPECT_EQ(apps->at(1).creates_per_minute, 0);
  EXPECT_EQ(apps->at(1).max_live_matches, 50);
}

TEST(ParseAppKeys, APublicKeyNeedsItsAppAndMustDifferFromEverySecretKey) {
  const auto keys = ParseAppKeys("tv:0123456789abcdef", "tv:fedcba9876543210");
  ASSERT_TRUE(keys.ok());
  const Credentials credentials{.apps = Apps(*keys)};
  const auto key_of = [&](const std::string& secret) {
    Caller caller{.secret = secret};
    EXPECT_TRUE(credentials.Authenticate(caller).ok());
    return caller.key;
  };
  EXPECT_FALSE(key_of("0123456789abcdef")->is_public);
  EXPECT_TRUE(key_of("fedcba9876543210")->is_public);
  EXPECT_EQ(key_of(""), nullptr);
  for (const char* text :
       {"bot:fedcba9876543210", "tv:0123456789abcdef", "tv:fedcba9876543210:5"}) {
    EXPECT_THAT(MessageOf(ParseAppKeys("tv:0123456789abcdef", text).status()),
                HasSubstr("Entry 1 of YEARWORM_PUBLIC_APP_KEYS"));
  }
}

TEST(ParseAppKeys, NamesABadEntryWithoutQuotingIt) {
  for (const char* text :
       {"a:0123456789abcdef,0123456789secret", "a:0123456789abcdef,b:secret",
        "a:0123456789abcdef,b:0123456789secret:many", "a:0123456789secret,b:0123456789secret"}) {
    const std::string message = MessageOf(ParseAppKeys(text).status());
    EXPECT_THAT(message, HasSubstr("Entry 2"));
    EXPECT_THAT(message, Not(HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace yearworm::game
