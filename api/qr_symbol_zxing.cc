// QrSymbol() by zxing-cpp.

#include <ZXing/BarcodeFormat.h>
#include <ZXing/BitMatrix.h>
#include <ZXing/CharacterSet.h>
#include <ZXing/MultiFormatWriter.h>

#include <algorithm>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "api/qr_symbol.h"

namespace yearworm {

std::vector<std::string> QrSymbol(absl::string_view bytes, QrCorrection correction) {
  ZXing::MultiFormatWriter writer(ZXing::BarcodeFormat::QRCode);
  // This puts a mark into the code, for which plain links need not give up the room.
  if (!std::ranges::all_of(bytes, absl::ascii_isascii))
    writer.setEncoding(ZXing::CharacterSet::UTF8);
  // Its levels of correction run from 0 to 8.
  writer.setMargin(0).setEccLevel(correction == QrCorrection::kLow ? 2 : 4);
  try {
    const ZXing::BitMatrix squares = writer.encode(std::string(bytes), 0, 0);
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
