// QrSymbol() by zxing-cpp.

#include <ZXing/BarcodeFormat.h>
#include <ZXing/BitMatrix.h>
#include <ZXing/MultiFormatWriter.h>

#include <stdexcept>

#include "api/qr_symbol.h"

namespace yearworm {

std::vector<std::string> QrSymbol(absl::string_view bytes, QrCorrection correction) {
  // The library takes characters, and with no encoding named it writes each as one byte.
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  const std::wstring characters(first, first + bytes.size());
  ZXing::MultiFormatWriter writer(ZXing::BarcodeFormat::QRCode);
  // Its levels of correction run from 0 to 8.
  writer.setMargin(0).setEccLevel(correction == QrCorrection::kLow ? 2 : 4);
  try {
    const ZXing::BitMatrix squares = writer.encode(characters, 0, 0);
    std::vector rows(squares.height(), std::string(squares.width(), '0'));
    for (int y = 0; y < squares.height(); ++y) {
      for (int x = 0; x < squares.width(); ++x) rows[y][x] = squares.get(x, y) ? '1' : '0';
    }
    return rows;
  } catch (const std::invalid_argument&) {
    return {};
  }
}

}  // namespace yearworm
