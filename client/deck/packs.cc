#include "client/deck/packs.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/deck/deck_text.h"
#include "client/deck/pack_installer.h"
#include "client/deck/pack_list.h"
#include "client/deck/subcommands.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

constexpr size_t kDisputesShown = 20;

struct Order {
  PackList list;
  std::vector<Pack> packs;
  bool replace = false;
  // How many of the songs with different years to name.
  size_t disputes_shown = 0;
};

std::string CreditAndLicence(const PackList& list) {
  return absl::StrCat("Credit:  ", SafeText(list.credit), "\nLicence: ", SafeText(list.licence));
}

// The fields that the lines of both commands share, with --json.
std::string JsonFields(const PackList& list, const std::string& name, int songs) {
  return absl::StrCat(R"("name":)", JsonString(name), R"(,"songs":)", songs, R"(,"credit":)",
                      JsonString(list.credit), R"(,"licence":)", JsonString(list.licence));
}

absl::Status NoSuchPack(const PackList& list, const std::string& name) {
  std::vector<std::string> alike;
  for (const Pack& pack : list.packs) {
    if (name.size() > 2 && absl::StrContains(absl::AsciiStrToLower(pack.name + " " + pack.about),
                                             absl::AsciiStrToLower(name))) {
      alike.push_back(SafeText(pack.name));
    }
  }
  return Refusal(
      absl::StatusCode::kNotFound, "PACK_NOT_FOUND",
      absl::StrCat("There is no pack named \"", SafeText(name), "\". ",
                   alike.empty() ? "" : absl::StrCat("Try ", absl::StrJoin(alike, " or "), ". "),
                   "`yearworm deck packs` lists them all."));
}

// Each once. A pack also goes by its file's path, with or without ".json".
absl::StatusOr<std::vector<Pack>> Named(const PackList& list,
                                        const std::vector<std::string>& names) {
  std::vector<Pack> packs;
  for (const std::string& name : names) {
    const auto pack = std::ranges::find_if(list.packs, [&](const Pack& candidate) {
      return absl::EqualsIgnoreCase(candidate.name, name) ||
             absl::StripSuffix(candidate.path, ".json") == absl::StripSuffix(name, ".json");
    });
    if (pack == list.packs.end()) return NoSuchPack(list, name);
    if (std::ranges::count(packs, pack->name, &Pack::name) == 0) packs.push_back(*pack);
  }
  return packs;
}

bool Concerns(const DisputedSong& song, const std::string& pack) {
  return std::ranges::count(song.claims, pack, &DisputedSong::Claim::pack) > 0;
}

std::string JsonLine(const PackList& list, const InstalledPack& pack,
                     const std::vector<DisputedSong>& disputed) {
  std::vector<std::string> songs;
  for (const DisputedSong& song : disputed) {
    if (!Concerns(song, pack.name)) continue;
    const std::string years =
        absl::StrJoin(song.claims, ",", [](std::string* out, const DisputedSong::Claim& claim) {
          absl::StrAppend(out, R"({"pack":)", JsonString(claim.pack), R"(,"year":)", claim.year,
                          "}");
        });
    songs.push_back(absl::StrCat(R"({"title":)", JsonString(song.title), R"(,"artist":)",
                                 JsonString(song.artist), R"(,"years":[)", years, R"(],"year":)",
                                 song.year ? absl::StrCat(*song.year) : "null", "}"));
  }
  return absl::StrCat("{", JsonFields(list, pack.name, pack.songs), R"(,"report":)",
                      pack.report ? ToJson(*pack.report) : "null", R"(,"different_years":[)",
                      absl::StrJoin(songs, ","), "]}");
}

std::string TextLine(const InstalledPack& pack) {
  if (!pack.report) {
    return absl::StrCat("There is a deck named ", SafeText(pack.name), " already, with ",
                        CountOf(pack.songs, "song"), ". It is left as it is; --replace renews it.");
  }
  std::string text =
      absl::StrCat("Installed ", SafeText(pack.name), ": ", CountOf(pack.songs, "song"));
  const auto add = [&text](int count, absl::string_view noun) {
    if (count > 0) absl::StrAppend(&text, ", ", CountOf(count, noun));
  };
  add(pack.report->duplicates(), "merged duplicate");
  add(pack.report->skipped_size(), "skipped row");
  add(pack.report->mended_years_size(), "mended year");
  add(pack.report->doubtful_years_size(), "doubtful year");
  return text + ".";
}

std::string DisputesText(const std::vector<DisputedSong>& disputed, size_t shown) {
  std::string text = absl::StrCat(
      "Packs give different years to ", CountOf(std::ssize(disputed), "song"),
      ". A match that mixes the packs has each song once, with the year that most of them give.");
  if (const auto ties = std::ranges::count(disputed, std::optional<int>(), &DisputedSong::year);
      ties > 0) {
    absl::StrAppend(&text, " It holds back ", CountOf(ties, "song"),
                    " on which they are tied, until you run `yearworm deck accept`.");
  }
  for (size_t index = 0; index < std::min(shown, disputed.size()); ++index) {
    const DisputedSong& song = disputed[index];
    absl::StrAppend(
        &text, "\n  ", SongName(song.title, song.artist), ": ",
        absl::StrJoin(song.claims, ", ", [](std::string* out, const DisputedSong::Claim& claim) {
          absl::StrAppend(out, claim.year, " in ", SafeText(claim.pack));
        }));
  }
  if (shown > 0 && shown < disputed.size()) {
    absl::StrAppend(&text, "\n  and ", disputed.size() - shown, " more, which --full lists.");
  }
  return text;
}

absl::Status Install(const Order& order, Environment& environment) {
  const Output& output = environment.output();
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  if (!output.json()) output.Line(CreditAndLicence(order.list));
  ASSIGN_OR_RETURN(
      const std::vector<InstalledPack> installed,
      DownloadAndInstall(order.packs, order.list.source, order.replace, decks, output));
  ASSIGN_OR_RETURN(const SongsOfPacks all, ReconcilePacks(order.list.packs, decks));
  std::vector<DisputedSong> disputed = DisputedSongs(all);
  std::erase_if(disputed, [&](const DisputedSong& song) {
    return std::ranges::none_of(order.packs,
                                [&](const Pack& pack) { return Concerns(song, pack.name); });
  });
  for (const InstalledPack& pack : installed) {
    output.Line(output.json() ? JsonLine(order.list, pack, disputed) : TextLine(pack));
  }
  if (!output.json() && !disputed.empty())
    output.Line(DisputesText(disputed, order.disputes_shown));
  return absl::OkStatus();
}

absl::Status RunInstall(const Arguments& arguments, Environment& environment) {
  if (arguments.Has("--all") == arguments.Has("PACK")) {
    return UsageError("Name some packs, or give --all. `yearworm deck packs` lists them.");
  }
  Order order{.replace = arguments.Has("--replace"),
              .disputes_shown = arguments.Has("--full") ? SIZE_MAX : kDisputesShown};
  ASSIGN_OR_RETURN(order.list, ReadPackList(arguments.Text("--list")));
  order.list.source = arguments.Text("--from", order.list.source);
  ASSIGN_OR_RETURN(order.packs, Named(order.list, arguments.CommaList("PACK")));
  if (arguments.Has("--all")) order.packs = order.list.packs;
  return Install(order, environment);
}

absl::Status RunPacks(const Arguments& arguments, Environment& environment) {
  const Output& output = environment.output();
  ASSIGN_OR_RETURN(const PackList list, ReadPackList(arguments.Text("--list")));
  if (output.json()) {
    for (const Pack& pack : list.packs) {
      output.Line(absl::StrCat("{", JsonFields(list, pack.name, pack.songs), R"(,"about":)",
                               JsonString(pack.about), "}"));
    }
    return absl::OkStatus();
  }
  output.Line(absl::StrFormat("%-34s %5s  %s", "PACK", "SONGS", "ABOUT"));
  for (const Pack& pack : list.packs) {
    output.Line(
        absl::StrFormat("%-34s %5d  %s", SafeText(pack.name), pack.songs, SafeText(pack.about)));
  }
  output.Line(
      absl::StrCat("\n", CreditAndLicence(list),
                   "\nInstall some with `yearworm deck install PACK...`, or all with --all."));
  return absl::OkStatus();
}

Parameter ListParameter() {
  return {.name = "--list",
          .help = "A list of packs to use instead of Yearworm's own",
          .type = Type::kPath,
          .variable = kListVariable};
}

}  // namespace

const std::vector<Pack>& Packs() {
  static const auto* const packs =
      new std::vector<Pack>(UsualPackList().value_or(PackList()).packs);
  return *packs;
}

absl::Status InstallPacks(const std::vector<std::string>& names, Environment& environment) {
  // No song is named, since the players are looking on.
  Order order{.disputes_shown = 0};
  ASSIGN_OR_RETURN(order.list, UsualPackList());
  ASSIGN_OR_RETURN(order.packs, Named(order.list, names));
  return Install(order, environment);
}

absl::Status InstallPack(const std::string& name, const DeckClient& decks) {
  ASSIGN_OR_RETURN(const PackList list, UsualPackList());
  ASSIGN_OR_RETURN(const std::vector<Pack> packs, Named(list, {name}));
  RETURN_IF_ERROR(
      DownloadAndInstall(packs, list.source, /*replace=*/false, decks, Output(/*json=*/false))
          .status());
  return ReconcilePacks(list.packs, decks).status();
}

Command DeckPacksCommand() {
  return {.name = "packs",
          .summary = "List the packs of songs that can be installed.",
          .example = "yearworm deck packs",
          .parameters = {ListParameter()},
          .run = RunPacks};
}

Command DeckInstallCommand() {
  return {.name = "install",
          .summary = "Download packs of songs, and make a deck of each.",
          .details =
              "Each download is checked against its checksum. If one fails, no pack is installed.\n"
              "A deck that has a pack's name already is left as it is.",
          .example = "yearworm deck install 80er-hits yacht-rock\nyearworm deck install --all",
          .parameters = {{.name = "PACK",
                          .help = "A name from `yearworm deck packs`",
                          .repeated = true},
                         {.name = "--all", .help = "Install every pack", .type = Type::kSwitch},
                         {.name = "--from",
                          .help = "A mirror of the packs' source: an http(s) URL or a folder",
                          .type = Type::kPath,
                          .value_name = "URL",
                          .variable = kSourceVariable},
                         {.name = "--replace",
                          .help = "Replace a deck of a pack's name, but for its corrections",
                          .type = Type::kSwitch},
                         {.name = "--full",
                          .help = "List every song to which packs give different years",
                          .type = Type::kSwitch},
                         ListParameter()},
          .run = RunInstall};
}

}  // namespace yearworm::client
