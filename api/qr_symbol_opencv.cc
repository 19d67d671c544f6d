// QrSymbol() by OpenCV, for conda-forge, which has zxing-cpp only as a Python module.

#include <opencv2/objdetect.hpp>

#include "api/qr_symbol.h"

namespace yearworm {

std::vector<std::string> QrSymbol(absl::string_view bytes, QrCorrection correction) {
  // The light squares that the library puts around a code.
  constexpr int kMargin = 2;
  cv::QRCodeEncoder::Params settings;
  settings.mode = cv::QRCodeEncoder::MODE_BYTE;
  settings.correction_level = correction == QrCorrection::kLow ? cv::QRCodeEncoder::CORRECT_LEVEL_L
                                                               : cv::QRCodeEncoder::CORRECT_LEVEL_M;
  cv::Mat squares;
  try {
    cv::QRCodeEncoder::create(settings)->encode(std::string(bytes), squares);
    // No reader can read OpenCV's codes of version 21, which are 101 squares wide.
    if (squares.rows == 101 + 2 * kMargin) {
      settings.version = 22;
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
