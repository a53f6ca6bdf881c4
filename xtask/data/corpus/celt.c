#include "workload.h"
#include "opus_custom.h"

enum { FRAME = 960, FRAMES = 12, DELAY = 120, SIZE = 2 * FRAME * FRAMES };
static float sound[SIZE], heard[SIZE];

/* Rounding differs between compilers, so this asks only that the sound survives. */
int main(void) {
    uint32_t state = 1;
    float cosines[2] = {0.4f, 0.3f}, sines[2] = {0, 0};
    for (int at = 0; at < SIZE; at++) {
        int side = at % 2;
        sines[side] += (0.05f + 0.08f * side) * cosines[side];
        cosines[side] -= (0.05f + 0.08f * side) * sines[side];
        sound[at] = sines[side] + (int)(next_random(&state) >> 24) * 0.0001f;
    }
    OpusCustomMode *mode = opus_custom_mode_create(48000, FRAME, 0);
    OpusCustomEncoder *encoder = opus_custom_encoder_create(mode, 2, 0);
    OpusCustomDecoder *decoder = opus_custom_decoder_create(mode, 2, 0);
    for (int at = 0; at < SIZE; at += 2 * FRAME) {
        unsigned char packet[320];
        int size = opus_custom_encode_float(encoder, sound + at, FRAME, packet, sizeof packet);
        CHECK(size > 0 && opus_custom_decode_float(decoder, packet, size, heard + at, FRAME) == FRAME);
    }
    float signal = 0, noise = 0;
    for (int at = 4 * FRAME; at < SIZE; at++) {
        float wanted = sound[at - 2 * DELAY], error = heard[at] - wanted;
        signal += wanted * wanted;
        noise += error * error;
    }
    printf("noise is %s a hundredth of the signal\n", noise < signal / 100 ? "below" : "above");
    return 0;
}
