// QrSymbol() by OpenCV, for conda-forge, which has zxing-cpp only as a Python module.

#include <algorithm>
#include <opencv2/objdetect.hpp>

#include "absl/strings/ascii.h"
#include "api/qr_symbol.h"

namespace yearworm {

std::vector<std::string> QrSymbol(absl::string_view bytes, QrCorrection correction) {
  // The light squares that the library puts around a code.
  constexpr int kMargin = 2;
  cv::QRCodeEncoder::Params settings;
  settings.mode = cv::QRCodeEncoder::MODE_BYTE;
  settings.correction_level = correction == QrCorrection::kLow ? cv::QRCodeEncoder::CORRECT_LEVEL_L
                                                               : cv::QRCodeEncoder::CORRECT_LEVEL_M;
  // MODE_ECI marks the bytes as UTF-8, which a reader would have to guess. The mark takes the room
  // of one byte, and the library overlooks that when it chooses the version, which is the size.
  const bool marked = !std::ranges::all_of(bytes, absl::ascii_isascii);
  cv::Mat squares;
  try {
    cv::QRCodeEncoder::create(settings)->encode(std::string(bytes) + (marked ? "x" : ""), squares);
    const int version = (squares.rows - 2 * kMargin - 17) / 4;
    // No reader can read OpenCV's codes of version 21.
    if (marked || version == 21) {
      settings.version = version == 21 ? 22 : version;
      if (marked) settings.mode = cv::QRCodeEncoder::MODE_ECI;
      cv::QRCodeEncoder::create(settings)->encode(std::string(bytes), squares);
    }
  } catch (const cv::Exception&) {
    return {};
  }
  const int side = squares.rows - 2 * kMargin;
  std::vector rows(side, std::string(side, '0'));
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      if (squares.at<uchar>(y + kMargin, x + kMargin) == 0) rows[y][x] = '1';
    }
  }
  return rows;
}

}  // namespace yearworm
