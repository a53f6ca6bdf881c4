#include "workload.h"

unsigned char *stbi_load_from_memory(const unsigned char *, int, int *, int *, int *, int);

enum { SIDE = 320, SIZE = 64 * 1024 };
static unsigned char file[SIZE], *at = file;

#define PUT(...) do { \
        static const unsigned char bytes[] = {__VA_ARGS__}; \
        at = (unsigned char *)memcpy(at, bytes, sizeof bytes) + sizeof bytes; \
    } while (0)

/* Both Huffman codes are complete, so any bits make a picture. */
int main(void) {
    PUT(0xff, 0xd8, 0xff, 0xdb, 0, 67, 0);
    for (int index = 0; index < 64; index++) *at++ = 4 + index / 2;
    PUT(0xff, 0xc0, 0, 17, 8, SIDE >> 8, SIDE & 255, SIDE >> 8, SIDE & 255, 3, 1, 0x22, 0, 2, 0x11, 0, 3, 0x11, 0);
    PUT(0xff, 0xc4, 0, 23, 0x00, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3);
    PUT(0xff, 0xc4, 0, 27, 0x10, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0x11, 3, 0x21, 0x12, 4);
    PUT(0xff, 0xda, 0, 12, 3, 1, 0, 2, 0, 3, 0, 0, 63, 0);
    for (uint32_t state = 1; at < file + SIZE - 2;) *at++ = next_random(&state) % 255;
    PUT(0xff, 0xd9);

    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file, SIZE, &width, &height, &channels, 3);
    CHECK(pixels);
    printf("%d %d %08lx\n", width, height, checksum(pixels, 3 * width * height));
    return 0;
}
