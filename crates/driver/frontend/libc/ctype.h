/* The classes of ASCII characters in the built-in runtime. */
#ifndef _TOMBOLO_CTYPE_H
#define _TOMBOLO_CTYPE_H

int isalnum(int);
int isalpha(int);
int iscntrl(int);
int isdigit(int);
int isgraph(int);
int islower(int);
int isprint(int);
int ispunct(int);
int isspace(int);
int isupper(int);
int isxdigit(int);
int tolower(int);
int toupper(int);

#endif
