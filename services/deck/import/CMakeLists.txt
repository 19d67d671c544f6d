# Reads playlist files. Knows neither gRPC nor SQL.

find_package(EXPAT REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

yearworm_library(yearworm_deck_import
  SOURCES clutter.cc columns.cc credits.cc deck_builder.cc delimited.cc doubts.cc encoding.cc
          export_csv.cc headings.cc importer.cc layout.cc namesakes.cc records.cc row_reader.cc
          table.cc workbook.cc xml.cc year_columns.cc years.cc
  DEPS yearworm_deck_song EXPAT::EXPAT ICU::i18n ICU::uc
       nlohmann_json::nlohmann_json PkgConfig::ZIP)
# The newest Expat deprecates two functions whose successors the oldest does not have.
yearworm_compile_alone(xml.cc -Wno-deprecated-declarations)
