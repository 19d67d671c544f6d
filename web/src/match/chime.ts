// The sound with which the lobby tests the speaker.

const RATE = 22050;
const NOTES_HZ = [523, 659, 784, 1047];
const NOTE_SECONDS = 0.25;

/** A WAV file of one channel, with a byte for each sample. */
export function chime(): Blob {
  const samples = Uint8Array.from({ length: NOTES_HZ.length * NOTE_SECONDS * RATE }, (_, index) => {
    const note = index / RATE / NOTE_SECONDS;
    const wave = Math.sin((2 * Math.PI * (NOTES_HZ[Math.floor(note)] ?? 0) * index) / RATE);
    return 128 + 70 * wave * (1 - (note % 1));
  });
  return new Blob(
    [
      "RIFF",
      Uint32Array.of(36 + samples.length),
      "WAVEfmt ",
      Uint32Array.of(16, 0x10001, RATE, RATE, 0x80001),
      "data",
      Uint32Array.of(samples.length),
      samples,
    ],
    { type: "audio/wav" },
  );
}
