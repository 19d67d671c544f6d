// Draws a link as a QR code out of characters.
#ifndef YEARWORM_CLIENT_PLAY_QR_PICTURE_H_
#define YEARWORM_CLIENT_PLAY_QR_PICTURE_H_

#include <string>

#include "client/play/styled_text.h"

namespace yearworm::play {

// The code with the widest quiet zone, from 4 modules down to `min_quiet_zone`, that fits into
// `room`. Empty if none does. It is black on white whatever the theme; without colour, it follows
// `room.light_background`.
Lines DrawQr(const std::string& link, const Display& room, int min_quiet_zone);

// The same for a search link, of which it drops the last words if the whole does not fit: the
// beginning of a very long name still finds the song.
Lines DrawSearchQr(std::string link, const Display& room);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_QR_PICTURE_H_
