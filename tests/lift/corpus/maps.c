/* Functions of one element, as programs have them. */
#include "tests/lift/corpus/types.h"

/* ---- Integers ---- */

CASE(0, uint32_t, xorshift, (uint32_t x), { x ^= x << 13, x ^= x >> 17; return x ^ x << 5; })
CASE(0, uint64_t, rotated, (uint64_t x), { return (x << 23 | x >> 41) * 9; })
CASE(0, uint64_t, folded_product, (uint64_t x), { unsigned __int128 p = (unsigned __int128)x * 0x9E3779B97F4A7C15; return (uint64_t)p ^ (uint64_t)(p >> 64); })
CASE(0, int, binary_logarithm, (uint64_t x), { return x ? 63 - __builtin_clzll(x) : -1; })
CASE(0, int, first_set, (int x), { return __builtin_ffs(x); })
CASE(0, uint32_t, next_power, (uint32_t x), { x--; for (int k = 1; k < 32; k *= 2) x |= x >> k; return x + 1; })
CASE(0, uint32_t, reversed_bits, (uint32_t x), { uint32_t r = 0; for (int k = 0; k < 32; k++) r |= (x >> k & 1) << (31 - k); return r; })
CASE(0, uint32_t, crc_of_word, (uint32_t x), { for (int k = 0; k < 32; k++) x = x >> 1 ^ (0xEDB88320 & -(x & 1)); return x; })
CASE(0, uint64_t, zigzag, (int64_t x), { return (uint64_t)x << 1 ^ (uint64_t)(x >> 63); })
CASE(0, int8_t, saturated, (int x), { return (int8_t)(x < -128 ? -128 : x > 127 ? 127 : x); })
CASE(0, char, rot13, (char c), { return (char)(c >= 'a' && c <= 'z' ? 'a' + (c - 'a' + 13) % 26 : c); })
CASE(0, int, upper_case, (unsigned char c), { return toupper(c); })
CASE(0, char, hex_digit, (int x), { return "0123456789abcdef"[x & 15]; })
CASE(0, int, quotient_of_1000, (int x), { return div(1000, x).quot; })
CASE(0, uint32_t, integer_root, (uint32_t x), { uint32_t r = 0; for (uint32_t bit = 1 << 15; bit; bit >>= 1) if ((r | bit) * (r | bit) <= x) r |= bit; return r; })
CASE(SMALL, int, collatz_steps, (int n), { int steps = 0; for (long x = n; x > 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2; return steps; })
CASE(SMALL, uint64_t, fibonacci, (int n), { uint64_t a = 0, b = 1; while (n--) { uint64_t c = a + b; a = b, b = c; } return a; })
CASE(SMALL, unsigned, sum_of_squares, (unsigned n), { unsigned sum = 0; for (unsigned k = 0; k < n; k++) sum += k * k ^ n; return sum; })
CASE(0, int, weekday, (Date d), { static const int shift[] = {0, 3, 2, 5, 0, 3, 5, 1, 4, 6, 2, 4};
     int y = d.year - (d.month < 3); return (y + y / 4 - y / 100 + y / 400 + shift[d.month % 12] + d.day) % 7; })
CASE(0, int, base_code, (char c), { switch (c) { case 'A': return 0; case 'C': return 1; case 'G': return 2; case 'T': return 3; case 'N': return 9; default: return -1; } })
CASE(0, int, distinct_digits, (uint32_t x), { int seen[10] = {0}, count = 0; for (; x; x /= 10) count += !seen[x % 10]++; return count; })
CASE(0, size_t, length_of_name, (unsigned day), { static const char *const names[] = {"Sunday", "Monday", "Tuesday", "Wednesday"}; return strlen(names[day & 3]); })
CASE(0, int, tax_band, (double pay), { static const struct { double limit; int rate; } bands[] = {{1, 0}, {5, 20}, {150, 40}};
     for (size_t k = 0; k < 3; k++) if (pay < bands[k].limit) return bands[k].rate; return 45; })

static int doubled(int x) { return 2 * x; }
static int halved(int x) { return x / 2; }
static int negative(int x) { return -x; }
CASE(0, int, through_pointers, (int x), { static int (*const steps[])(int) = {doubled, halved, negative, doubled}; return steps[x & 3](x); })

/* ---- Recursion ---- */

static uint64_t power(uint64_t base, unsigned n) { if (!n) return 1; uint64_t half = power(base, n / 2); return half * half * (n % 2 ? base : 1); }
CASE(0, uint64_t, power_of_three, (unsigned n), { return power(3, n); })
CASE(0, unsigned, digit_count, (unsigned n), { return n < 10 ? 1 : 1 + digit_count(n / 10); })
static double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
CASE(0, double, small_factorial, (int n), { return factorial(n & 15); })
static int is_odd(unsigned n);
static int is_even(unsigned n) { return n ? is_odd(n - 1) : 1; }
static int is_odd(unsigned n) { return n ? is_even(n - 1) : 0; }
CASE(SMALL, int, parity_by_turns, (unsigned n), { return is_even(n); })

/* ---- Floats ---- */

CASE(0, float, rectified, (float x), { return x > 0 ? x : 0; })
CASE(0, float, smoothstep, (float x), { x = fminf(fmaxf(x, 0), 1); return x * x * (3 - 2 * x); })
CASE(0, double, fraction, (double x), { return x - trunc(x); })
CASE(0, float, to_cents, (float x), { return roundf(x * 100) / 100; })
CASE(0, long, nearest, (double x), { return lrint(x) + lround(x); })
CASE(0, double, rounded_up, (double x), { return ceil(x / 4) * 4; })
CASE(0, double, signed_root, (double x), { return copysign(sqrt(fabs(x)), x); })
CASE(0, float, bare_root, (float x), { return sqrtf(x); })
CASE(0, double, unit_interval, (uint64_t x), { return (double)x / 18446744073709551616.0; })
CASE(0, uint64_t, to_unsigned, (double x), { return x >= 0 && x < 1.8e19 ? (uint64_t)x : 0; })
CASE(0, float, quick_inverse_root, (float x), { union { float f; uint32_t u; } v = {x}; v.u = 0x5f3759df - (v.u >> 1); return v.f * (1.5f - 0.5f * x * v.f * v.f); })
CASE(0, double, newton_root, (double x), { double r = 1; for (int k = 0; k < 20; k++) r = (r + x / r) / 2; return r; })
CASE(0, int, escape_time, (Complex c), { double x = 0, y = 0; int k = 0;
     for (; k < 50 && x * x + y * y <= 4; k++) { double t = x * x - y * y + c.real; y = 2 * x * y + c.imaginary, x = t; } return k; })
CASE(0, float, median_of_five, (const Matrix3 *m), { float v[5]; memcpy(v, m->m, sizeof v);
     for (int i = 1; i < 5; i++) for (int k = i; k && v[k] < v[k - 1]; k--) { float t = v[k]; v[k] = v[k - 1], v[k - 1] = t; } return v[2]; })
CASE(BOUND, double, interpolated, (double x, const double *table), { if (!(x >= 0 && x < 63)) return 0; int k = (int)x; return table[k] + (x - k) * (table[k + 1] - table[k]); })
CASE(BOUND, int, searched, (int x, const int *table), { int low = 0, high = BOUND_LENGTH;
     while (low < high) { int middle = (low + high) / 2; if (table[middle] < x) low = middle + 1; else high = middle; } return low; })

/* ---- Structs ---- */

CASE(0, Vector3, normalised, (Vector3 v), { float n = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z); return (Vector3){v.x / n, v.y / n, v.z / n}; })
CASE(0, Pixel, inverted, (Pixel p), { return (Pixel){255 - p.r, 255 - p.g, 255 - p.b, p.a}; })
CASE(0, Rgb, from_565, (uint16_t x), { return (Rgb){x >> 11 << 3, (x >> 5 & 63) << 2, (x & 31) << 3}; })
CASE(0, Placed, with_place, (int64_t place, float value), { return (Placed){place, value}; })
CASE(0, Moments, moments_of, (double x), { return (Moments){1, x, 0}; })
CASE(0, Matrix3, transposed, (Matrix3 a), { Matrix3 t; for (int k = 0; k < 9; k++) t.m[k] = a.m[k % 3 * 3 + k / 3]; return t; })
CASE(0, Row, reversed_row, (const Row *row), { Row r; for (int k = 0; k < 8; k++) r.at[k] = row->at[7 - k]; return r; })
CASE(0, Bins, one_hot, (uint8_t x), { Bins bins = {{0}}; bins.at[x % 64] = 1; return bins; })
CASE(0, uint32_t, fullest_bin, (Bins bins), { uint32_t most = 0; for (int k = 0; k < 64; k++) most = bins.at[k] > most ? bins.at[k] : most; return most; })
CASE(0, unsigned, byte_sum, (const Digest *d), { unsigned sum = 0; for (int k = 0; k < 16; k++) sum += d->bytes[k]; return sum; })
CASE(0, uint64_t, morton, (Pair p), { uint64_t z = 0; for (int k = 0; k < 32; k++) z |= (uint64_t)(p.key >> k & 1) << 2 * k | (uint64_t)(p.value >> k & 1) << (2 * k + 1); return z; })
CASE(TEXT, uint64_t, fnv, (const Name *name), { uint64_t h = 14695981039346656037u; for (const char *p = name->last; *p; p++) h = (h ^ (uint8_t)*p) * 1099511628211; return h; })
CASE(TEXT, int, leading_letters, (const Name *name), { const char *p = name->first; while (isalpha((unsigned char)*p)) p++; return (int)(p - name->first); })
CASE(0, double, eight_arguments, (int a, short b, char c, long d, unsigned e, bool f, int64_t g, uint8_t h), { return (double)a * b + c - (double)d / e + (f ? g : h); })

/* ---- Changes in place ---- */

CASE(0, void, advance, (Particle *p), { p->place.x += p->speed.x / 64, p->place.y += p->speed.y / 64; if (p->place.y < 0) p->speed.y *= -0.9f; })
CASE(0, void, put_in_order, (int *a, int *b), { if (*a > *b) { int t = *a; *a = *b, *b = t; } })
CASE(TEXT, void, shout, (Name *name), { for (char *p = name->first; *p; p++) if (*p >= 'a' && *p <= 'z') *p -= 32; })

/* ---- Tables that a remainder indexes ---- */

static const char *const days[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
static const int16_t wave[] = {0, 31, 59, 81, 95, 100, 95, 81, 59, 31, 0, -31, -59};
CASE(0, char, third_letter, (uint64_t day), { return days[day % 7][2]; })
CASE(0, int, about_the_middle, (int x), { return wave[x % 7 + 6]; })
CASE(0, int, of_a_sum, (uint32_t a, uint32_t b), { return wave[(a + b) % 12] - wave[(uint8_t)a % 13]; })
CASE(0, int, of_long_and_short, (int64_t a, int16_t b), { return wave[a % 5 + 4] + wave[6 - b % 3]; })

/* Without PIE this sets out from an address that lies far before the table, in another segment. */
static const int64_t yields[1000] = {3, 1, 4, 1, 5, [999] = 9};
CASE(SMALL, int64_t, yield_of_year, (int64_t k), { volatile int64_t year = k + 1990; return yields[year - 1990]; })
