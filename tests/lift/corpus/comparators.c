/* Comparators and predicates, as programs have them. */
#include "tests/lift/corpus/types.h"

COMPARATOR(0, int, ints_by_subtraction, return *a - *b;)
COMPARATOR(0, uint64_t, words_descending, return *a < *b ? 1 : *a > *b ? -1 : 0;)
COMPARATOR(0, short, shorts, return ORDER(*a, *b);)
COMPARATOR(0, long, by_magnitude, return ORDER(labs(*a), labs(*b));)
COMPARATOR(0, float, floats_by_difference, float d = *a - *b; return d < 0 ? -1 : d > 0;)
COMPARATOR(0, double, with_tolerance, return fabs(*a - *b) < 1e-9 ? 0 : *a < *b ? -1 : 1;)
COMPARATOR(0, double, nan_last, return isnan(*a) ? !isnan(*b) : isnan(*b) ? -1 : ORDER(*a, *b);)
COMPARATOR(0, float, total_order, int32_t x, y; memcpy(&x, a, 4), memcpy(&y, b, 4);
           x ^= (int32_t)((uint32_t)(x >> 31) >> 1), y ^= (int32_t)((uint32_t)(y >> 31) >> 1); return ORDER(x, y);)
COMPARATOR(0, int, evens_first, return (*a & 1) != (*b & 1) ? (*a & 1) - (*b & 1) : ORDER(*a, *b);)
COMPARATOR(0, unsigned, by_ones, int d = __builtin_popcount(*a) - __builtin_popcount(*b); return d ? d : ORDER(*a, *b);)
COMPARATOR(0, Pair, pairs, Pair x = *a, y = *b; return x.key != y.key ? ORDER(x.key, y.key) : ORDER(y.value, x.value);)
COMPARATOR(0, Pair, fractions, return ORDER((int64_t)a->key * b->value, (int64_t)b->key * a->value);)
COMPARATOR(0, Scored, by_score, if (a->score > b->score) return -1; if (a->score < b->score) return 1; return a->id - b->id;)
COMPARATOR(0, Date, dates, int d = a->year - b->year; if (!d) d = a->month - b->month; return d ? d : a->day - b->day;)
COMPARATOR(0, Bits, bit_fields, return a->kind != b->kind ? a->kind - b->kind : a->level - b->level;)
COMPARATOR(0, Packed, packed, return a->id != b->id ? ORDER(a->id, b->id) : ORDER(a->weight, b->weight);)
COMPARATOR(0, Point, by_angle, float cross = a->x * b->y - a->y * b->x; return (cross < 0) - (cross > 0);)
COMPARATOR(0, Vector3, by_length, return ORDER(sqrtf(a->x * a->x + a->y * a->y + a->z * a->z),
                                               sqrtf(b->x * b->x + b->y * b->y + b->z * b->z));)
COMPARATOR(0, Pixel, by_luma, return (299 * a->r + 587 * a->g + 114 * a->b) - (299 * b->r + 587 * b->g + 114 * b->b);)
COMPARATOR(0, Wide, wide_integers, unsigned __int128 x = (unsigned __int128)a->high << 64 | a->low,
           y = (unsigned __int128)b->high << 64 | b->low; return ORDER(x, y);)
COMPARATOR(0, Row, rows, for (int k = 0; k < 8; k++) if (a->at[k] != b->at[k]) return a->at[k] < b->at[k] ? -1 : 1; return 0;)
COMPARATOR(0, Row, by_sum, long x = 0, y = 0; for (int k = 0; k < 8; k++) x += a->at[k], y += b->at[k]; return ORDER(x, y);)
COMPARATOR(0, Pair, by_the_lesser, const Pair *p = a->key < b->key ? a : b; return p->value & 1 ? -1 : p == NULL;)
COMPARATOR(TEXT, Name, names, int d = strcmp(a->last, b->last); return d ? d : strcmp(a->first, b->first);)
COMPARATOR(TEXT, Name, prefixes, return strncmp(a->first, b->first, 3);)
COMPARATOR(TEXT, Name, any_case, return strcasecmp(a->last, b->last);)
COMPARATOR(TEXT | SIGN_ONLY, Name, shortest_first, size_t x = strlen(a->first), y = strlen(b->first);
           return x != y ? ORDER(x, y) : memcmp(a->first, b->first, x);)
COMPARATOR(TEXT, Name, by_hand, const char *p = a->last, *q = b->last; while (*p && *p == *q) p++, q++;
           return (unsigned char)*p - (unsigned char)*q;)
COMPARATOR(SIGN_ONLY, Digest, digests, return memcmp(a, b, sizeof *a);)
COMPARATOR(0, uint32_t, big_endian, return ORDER(__builtin_bswap32(*a), __builtin_bswap32(*b));)

static const int suit_rank[4] = {2, 0, 3, 1};
COMPARATOR(0, uint8_t, cards, int d = suit_rank[*a % 4] - suit_rank[*b % 4]; return d ? d : *a / 4 - *b / 4;)

CASE(BOUND, int, by_looked_up_key, (const unsigned *a, const unsigned *b, const float *keys),
     { return ORDER(keys[*a % BOUND_LENGTH], keys[*b % BOUND_LENGTH]); })
CASE(BOUND, int, by_column, (const Row *a, const Row *b, const Pair *state),
     { return (state->value < 0 ? -1 : 1) * ORDER(a->at[state->key & 7], b->at[state->key & 7]); })
CASE(0, bool, before, (Scored a, Scored b), { return a.score < b.score || (a.score == b.score && a.id < b.id); })
CASE(0, bool, same_digest, (const Digest *a, const Digest *b), { return !memcmp(a, b, sizeof *a); })

/* ---- Predicates ---- */

CASE(0, bool, is_power_of_two, (uint64_t x), { return x && !(x & (x - 1)); })
CASE(0, bool, is_multiple_of_7, (int x), { return x % 7 == 0; })
CASE(0, int, is_finite, (double x), { return isfinite(x) != 0; })
CASE(0, int, is_normal, (float x), { return fpclassify(x) == FP_NORMAL; })
CASE(0, bool, is_integer, (double x), { return x == floor(x); })
CASE(0, bool, has_sign, (float x), { return signbit(x); })
CASE(0, bool, is_vowel, (char c), { switch (c | 32) { case 'a': case 'e': case 'i': case 'o': case 'u': return true; } return false; })
CASE(0, bool, is_word_character, (unsigned char c), { return isalnum(c) || c == '_'; })
CASE(0, bool, is_separator, (char c), { return c && strchr(",;: \t", c); })
CASE(0, bool, is_square, (uint32_t x), { uint32_t root = (uint32_t)sqrt(x); return root * root == x; })
CASE(0, bool, is_palindrome, (uint32_t x), { uint64_t back = 0; for (uint32_t n = x; n; n /= 10) back = back * 10 + n % 10; return back == x; })
CASE(0, bool, overflows, (int a, int b), { int product; return __builtin_mul_overflow(a, b, &product); })
CASE(0, bool, in_circle, (Point p), { return p.x * p.x + p.y * p.y <= 1; })
CASE(0, bool, in_box, (const Vector3 *p), { return fabsf(p->x) < 2 && fabsf(p->y) < 2 && p->z >= 0; })
CASE(0, bool, is_sorted, (const Row *row), { for (int k = 1; k < 8; k++) if (row->at[k - 1] > row->at[k]) return false; return true; })
CASE(TEXT, bool, is_named, (const Name *name), { return !strcmp(name->first, "aa") || !strncmp(name->last, "Ab", 2); })
CASE(TEXT, bool, has_space, (const Name *name), { return strchr(name->last, ' ') != NULL; })
CASE(BOUND, bool, is_in_set, (uint16_t x, const uint64_t *set), { return set[x / 64 % BOUND_LENGTH] >> x % 64 & 1; })
CASE(0, bool, is_valid_date, (Date d), {
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return d.month >= 1 && d.month <= 12 && d.day >= 1 && d.day <= days[d.month - 1];
})
CASE(0, bool, passes_luhn, (uint64_t n), {
    int digits[20], count = 0, sum = 0;
    for (; n; n /= 10) digits[count++] = (int)(n % 10);
    for (int k = 0; k < count; k++) sum += k % 2 ? digits[k] * 2 - 9 * (digits[k] > 4) : digits[k];
    return sum % 10 == 0;
})
