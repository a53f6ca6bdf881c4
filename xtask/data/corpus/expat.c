#include "workload.h"
#include "expat.h"

enum { WORDS = 48 * 1024 };
static char words[WORDS], document[4 * WORDS];
static unsigned long sum, elements;

static void note(const char *text, size_t size) { sum = (sum * 33 + checksum(text, size)) & 0xffffffff; }

static void start(void *unused, const char *name, const char **attributes) {
    elements++;
    note(name, strlen(name));
    for (; *attributes; attributes++) note(*attributes, strlen(*attributes));
}

static void end(void *unused, const char *name) { sum ^= (unsigned char)name[0]; }
static void characters(void *unused, const char *text, int size) { sum += size; }

int main(void) {
    fill_text((unsigned char *)words, WORDS - 1);
    char *at = document + sprintf(document, "<?xml version='1.0'?><!DOCTYPE book [<!ENTITY by 'anon'>]>"
                                            "<book xmlns:n='urn:notes'>");
    for (char *line = strtok(words, "\n"); line; line = strtok(0, "\n")) {
        int length = strcspn(line, " ");
        at += sprintf(at, "<p%.*s n:key=\"%.9s\" id='&by;'>%s &amp; <b>&#233;</b><!-- %.5s --></p%.*s>\n",
                      length, line, line, line, line, length, line);
    }
    at += sprintf(at, "</book>");
    for (int round = 0; round < 4; round++) {
        XML_Parser parser = round % 2 ? XML_ParserCreateNS(0, '|') : XML_ParserCreate(0);
        XML_SetHashSalt(parser, 1);
        XML_SetElementHandler(parser, start, end);
        XML_SetCharacterDataHandler(parser, characters);
        CHECK(XML_Parse(parser, document, at - document, 1) == XML_STATUS_OK);
        XML_ParserFree(parser);
        printf("%lu %08lx\n", elements, sum & 0xffffffff);
    }
    return 0;
}
