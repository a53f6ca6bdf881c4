#include "workload.h"
#include "kiss_fft.h"

enum { MOST = 1200, ROUNDS = 20 };
static kiss_fft_cpx samples[MOST], spectrum[MOST], back[MOST];

/* The sizes take butterflies of 2, 3, 4, 5 and of any radix. */
int main(void) {
    static const int SIZES[] = {1024, 1200, 154};
    uint32_t state = 1;
    for (int index = 0; index < 3; index++) {
        int size = SIZES[index], wrong = 0;
        kiss_fft_cfg forward = kiss_fft_alloc(size, 0, 0, 0), inverse = kiss_fft_alloc(size, 1, 0, 0);
        for (int at = 0; at < size; at++)
            samples[at] = (kiss_fft_cpx){(int)(next_random(&state) >> 24), (int)(next_random(&state) >> 24)};
        for (int round = 0; round < ROUNDS; round++) {
            kiss_fft(forward, samples, spectrum);
            kiss_fft(inverse, spectrum, back);
        }
        for (int at = 0; at < size; at++)
            wrong += (int)(back[at].r / size + 0.5f) != samples[at].r || (int)(back[at].i / size + 0.5f) != samples[at].i;
        printf("%d: sum %d, %d wrong\n", size, (int)(spectrum[0].r + 0.5f), wrong);
    }
    return 0;
}
