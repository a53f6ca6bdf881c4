#include "workload.h"
#include "pcre2.h"

enum { SIZE = 12 * 1024 };
static unsigned char text[SIZE];

/* sh-elf-gcc 13 at -O2 miscompiles the matching of counted repeats, so there are none. */
static const char *const PATTERNS[] = {
    "\\b(\\w)\\w*\\1\\b", "[aeiou][aeiou]+(?!s)", "(et|ta|oi|ns)+?h|dl(?:u|c)*m",
};

int main(void) {
    fill_text(text, SIZE);
    for (unsigned index = 0; index < sizeof PATTERNS / sizeof *PATTERNS; index++) {
        int error;
        size_t where;
        pcre2_code *code = pcre2_compile((PCRE2_SPTR)PATTERNS[index], PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE, &error, &where, 0);
        CHECK(code);
        pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, 0);
        size_t *span = pcre2_get_ovector_pointer(match);
        unsigned long count = 0, sum = 0;
        for (size_t at = 0; pcre2_match(code, text, SIZE, at, 0, match, 0) > 0; at = span[1]) {
            count++;
            sum += span[0] ^ span[1];
        }
        printf("%lu %lu\n", count, sum);
    }
    return 0;
}
