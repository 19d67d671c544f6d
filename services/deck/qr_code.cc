#include "services/deck/qr_code.h"

#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "api/qr_symbol.h"
#include "api/refusal.h"

namespace yearworm::deck {
namespace {

// What the largest code holds at error correction level M.
constexpr size_t kMaxPayloadBytes = 2331;
constexpr int kMarginModules = 4;
constexpr int kDefaultModulePixels = 8;
constexpr int kMaxModulePixels = 20;

absl::Status BadRequest(absl::string_view message) {
  return Refusal(REASON_BAD_QR_REQUEST, message);
}

absl::StatusOr<v1::QrMatrix> Encode(const std::string& payload) {
  v1::QrMatrix matrix;
  if (!payload.empty() && payload.size() <= kMaxPayloadBytes) {
    for (std::string& row : QrSymbol(payload, QrCorrection::kMedium))
      matrix.add_rows(std::move(row));
  }
  if (matrix.rows().empty()) {
    return BadRequest("A QR code holds 1 to 2,331 bytes, or one less if they are not all ASCII.");
  }
  return matrix;
}

std::string Svg(const v1::QrMatrix& matrix, int module_pixels) {
  const int side = matrix.rows_size() + 2 * kMarginModules;
  std::string svg =
      absl::StrFormat(R"(<svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%1$d" )"
                      R"(viewBox="0 0 %2$d %2$d" shape-rendering="crispEdges">)"
                      R"(<rect width="%2$d" height="%2$d" fill="#fff"/><path fill="#000" d=")",
                      side * module_pixels, side);
  for (int y = 0; y < matrix.rows_size(); ++y) {
    const std::string& row = matrix.rows(y);
    for (size_t x = row.find('1'); x != std::string::npos;) {
      const size_t end = std::min(row.find('0', x), row.size());
      absl::StrAppendFormat(&svg, "M%d %dh%dv1h-%dz", x + kMarginModules, y + kMarginModules,
                            end - x, end - x);
      x = row.find('1', end);
    }
  }
  return svg + "\"/></svg>\n";
}

// A line of pixels for each row of modules, margin included: a bit a pixel, and 1 for white.
std::vector<std::vector<png_byte>> PixelLines(const v1::QrMatrix& matrix, size_t scale) {
  const size_t modules = matrix.rows_size() + 2 * kMarginModules;
  std::vector lines(modules, std::vector<png_byte>((modules * scale + 7) / 8, 0xFF));
  for (int y = 0; y < matrix.rows_size(); ++y) {
    const std::string& row = matrix.rows(y);
    std::vector<png_byte>& line = lines[y + kMarginModules];
    for (size_t x = 0; x < row.size(); ++x) {
      if (row[x] == '0') continue;
      const size_t first = (x + kMarginModules) * scale;
      for (size_t pixel = first; pixel < first + scale; ++pixel)
        line[pixel / 8] ^= 0x80 >> pixel % 8;
    }
  }
  return lines;
}

// libpng fails by a longjmp, so nothing here may need destroying.
bool WritePng(png_structp writer, png_infop info, std::vector<png_bytep>& lines, std::string& png) {
  if (setjmp(png_jmpbuf(writer)) != 0) return false;
  const auto append = [](png_structp from, png_bytep bytes, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<char*>(bytes), size);
  };
  png_set_write_fn(writer, &png, append, [](png_structp) {});
  png_set_IHDR(writer, info, lines.size(), lines.size(), 1, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // Most lines repeat the one above. This turns them into runs of zeros, which are quick to pack.
  png_set_filter(writer, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_strategy(writer, Z_RLE);
  png_set_rows(writer, info, lines.data());
  png_write_png(writer, info, PNG_TRANSFORM_IDENTITY, nullptr);
  return true;
}

absl::StatusOr<std::string> Png(const v1::QrMatrix& matrix, int module_pixels) {
  std::vector<std::vector<png_byte>> distinct = PixelLines(matrix, module_pixels);
  std::vector<png_bytep> lines;
  for (std::vector<png_byte>& line : distinct)
    lines.insert(lines.end(), module_pixels, line.data());
  png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(writer);
  std::string png;
  const bool written = info != nullptr && WritePng(writer, info, lines, png);
  png_destroy_write_struct(&writer, &info);
  if (!written) return absl::InternalError("The PNG could not be written.");
  return png;
}

}  // namespace

absl::StatusOr<v1::RenderQrResponse> RenderQr(const v1::RenderQrRequest& request) {
  if (request.module_pixels() < 0 || request.module_pixels() > kMaxModulePixels) {
    return BadRequest("A module is 1 to 20 pixels wide.");
  }
  if (!v1::QrFormat_IsValid(request.format())) return BadRequest("That format is not known.");
  const int pixels = request.module_pixels() == 0 ? kDefaultModulePixels : request.module_pixels();
  ASSIGN_OR_RETURN(v1::QrMatrix matrix, Encode(request.payload()));
  v1::RenderQrResponse response;
  if (request.format() == v1::QR_FORMAT_MATRIX) {
    *response.mutable_matrix() = std::move(matrix);
  } else if (request.format() == v1::QR_FORMAT_PNG) {
    ASSIGN_OR_RETURN(*response.mutable_png(), Png(matrix, pixels));
  } else {
    response.set_svg(Svg(matrix, pixels));
  }
  return response;
}

}  // namespace yearworm::deck
