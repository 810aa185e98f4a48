/* Each function of libc that has a model, on elements and on constants. These are compiled with -fno-builtin. */
#include "tests/lift/corpus/types.h"

#include <time.h>
#include <wchar.h>

static const char vowels[] = "Aea";
static long place(const void *found, const void *start) { return found ? (const char *)found - (const char *)start : -1; }

CASE(TEXT, int, of_strcmp, (const Name *a, const Name *b), { return strcmp(a->first, b->first) + 1000 * strcmp("aA", b->last); })
CASE(TEXT, int, of_strncmp, (const Name *a, const Name *b, uint8_t n), { return strncmp(a->first, b->first, n % 9); })
CASE(TEXT, int, of_strcasecmp, (const Name *a, const Name *b), { return strcasecmp(a->first, b->last); })
CASE(TEXT, int, of_strncasecmp, (const Name *a, uint8_t n), { return strncasecmp(a->first, "AAB", n); })
CASE(TEXT, size_t, of_strlen, (const Name *a, uint8_t n), { return strlen(a->last) + 100 * strnlen(a->first, n % 9); })
CASE(TEXT, long, of_strchr, (const Name *a), { return place(strchr(a->first, a->last[0]), a->first); })
CASE(TEXT, long, of_strrchr, (const Name *a), { return place(strrchr(a->first, a->last[0]), a->first); })
CASE(TEXT, long, of_strchrnul, (const Name *a), { return place(strchrnul(a->first, a->last[0]), a->first) + 100 * place(strchrnul(vowels, a->last[0]), vowels); })
CASE(TEXT, long, of_strstr, (const Name *a), { return place(strstr(a->first, a->last + 4), a->first) + 100 * place(strstr(a->last, "aA"), a->last); })
CASE(TEXT, size_t, of_strspn, (const Name *a), { return strspn(a->first, a->last) + 100 * strspn(a->last, "ab"); })
CASE(TEXT, size_t, of_strcspn, (const Name *a), { return strcspn(a->first, a->last) + 100 * strcspn(a->last, " 1"); })
CASE(TEXT, void, of_strcpy, (Name *a, const Name *b), { strcpy(a->last, b->first), strcpy(a->first, "ok"); })
CASE(TEXT, long, of_stpcpy, (Name *a, const Name *b), { return place(stpcpy(stpcpy(a->last, b->first), "ok"), a->last); })
CASE(TEXT, long, of_strcat, (Name *a, const Name *b), { return place(strcat(strcat(a->last, b->first), "!"), a->last); })
CASE(TEXT, void, of_strncpy, (Name *a, const Name *b, uint8_t n), { strncpy(a->last, b->first, n % 9), strncpy(a->first, "ok", 5); })
CASE(TEXT, long, of_strpbrk, (const Name *a), { return place(strpbrk(a->first, a->last), a->first) + 100 * place(strpbrk(a->last, "z1"), a->last); })
CASE(SIGN_ONLY, int, of_memcmp, (const Digest *a, const Digest *b, uint8_t n), { return memcmp(a, b, n % 17); })
CASE(0, long, of_memchr, (const Digest *a, int c, uint8_t n), { return place(memchr(a, c, n % 17), a); })
CASE(0, long, of_memrchr, (const Digest *a, int c, uint8_t n), { return place(memrchr(a, c, n % 17), a); })
CASE(0, void, of_memcpy, (Digest *a, const Row *b, uint8_t n), { memcpy(a, b, n % 17), memcpy(a->bytes + 1, b, 7); })
CASE(0, void, of_memmove, (Row *a), { memmove(a->at + 1, a->at, 21), memmove(a->at, a->at + 2, 13); })
CASE(0, void, of_memset, (Row *a, int c, uint8_t n), { memset(a->at + 3, c, 15), memset(a, ~c, n % 12); })
CASE(0, int, of_case, (int c), { return (tolower)(c) + 1000 * (toupper)(c % 300); })
CASE(0, double, of_difftime, (time_t a, time_t b), { return difftime(a, b); })
CASE(0, double, of_sqrt, (double x, float y), { return y > 1 ? sqrt(x) : sqrtf(y); })
CASE(0, int, rank_or_none, (char c), { static const char ranks[] = "23456789TJQKA"; const char *at = memchr(ranks, c, 13); return at ? (int)(at - ranks) : -1; })

/* ---- Wide characters ---- */

static Row ended(const Row *row)
{
    Row copy = *row;
    copy.at[7] = 0;
    return copy;
}

CASE(SIGN_ONLY, int, of_wmemcmp, (const Row *a, const Row *b, uint8_t n), { return wmemcmp(a->at, b->at, n % 9); })
CASE(SIGN_ONLY, int, of_wcsncmp, (const Row *a, const Row *b, uint8_t n), { return wcsncmp(a->at, b->at, n % 9); })
CASE(SIGN_ONLY, int, of_wcscmp, (const Row *a, const Row *b), { const Row x = ended(a), y = ended(b); return wcscmp(x.at, y.at); })
CASE(0, size_t, of_wcslen, (const Row *a), { const Row x = ended(a); return wcslen(x.at); })

/* ---- Numbers in text ---- */

static void spell_digits(char text[static 22], uint64_t magnitude, bool is_negative)
{
    text[0] = is_negative ? '-' : '+';
    for (int k = 20; k > 0; k--, magnitude /= 10)
        text[k] = (char)('0' + magnitude % 10);
    text[21] = '\0';
}

static void spell_anything(char text[static 33], const Row *dice)
{
    for (int k = 0; k < 32; k++)
        text[k] = "9+- 01234\t5678x\xa0/:"[((const uint8_t *)dice)[k] % 17];
    text[32] = '\0';
}

CASE(0, long, of_strtol_at_its_limits, (uint64_t n, bool is_negative), { char text[22]; spell_digits(text, n, is_negative); return strtol(text, NULL, 10); })
CASE(0, long long, of_atoi, (const Row *dice), { char text[33]; spell_anything(text, dice); return atoi(text + 1) ^ atoll(text); })
CASE(TEXT, long, of_strtol_end, (const Name *a), { char *end = NULL; const long n = strtol(a->first, &end, 10); return 100 * n + place(end, a->first); })
