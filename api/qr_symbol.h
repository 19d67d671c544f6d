// Turns bytes into the squares of a QR code.
#ifndef YEARWORM_API_QR_SYMBOL_H_
#define YEARWORM_API_QR_SYMBOL_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm {

// How much of a code can be damaged: about 7%, or about 15%.
enum class QrCorrection { kLow, kMedium };

// The smallest code that holds `bytes`, which are UTF-8, without its margin: a string for each row,
// with '1' for a dark square and '0' for a light one. Empty if no code is large enough.
std::vector<std::string> QrSymbol(absl::string_view bytes, QrCorrection correction);

}  // namespace yearworm

#endif  // YEARWORM_API_QR_SYMBOL_H_
