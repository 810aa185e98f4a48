/* Functions of all kinds that were written after the translator, to measure its coverage. */
#include "tests/lift/corpus/types.h"

typedef enum { CIRCLE, SQUARE, TRIANGLE, RING, LINE, DOT } Kind;
typedef struct { Kind kind; float a, b; } Shape;
typedef struct { uint32_t source, target; uint16_t port; uint8_t protocol, flags; } Packet;
typedef struct { double low, high; } Span;
typedef struct { int64_t seconds; int32_t nanoseconds, zone; } Time;
typedef struct { char text[24]; } Line;
typedef struct { float at[16]; } Features;
typedef struct { int16_t left, right; } Sample;
typedef struct { int32_t top[3]; } Podium;
typedef struct { float sum, error; } Compensated;

COMPARATOR(0, Time, times, if (a->seconds != b->seconds) return a->seconds < b->seconds ? -1 : 1; return a->nanoseconds - b->nanoseconds;)
COMPARATOR(0, Span, by_width, double x = a->high - a->low, y = b->high - b->low; return x == y ? ORDER(a->low, b->low) : x < y ? -1 : 1;)
COMPARATOR(0, Point, by_bearing, return ORDER(atan2f(a->y, a->x), atan2f(b->y, b->x));)
COMPARATOR(0, Complex, by_modulus, return ORDER(hypot(a->real, a->imaginary), hypot(b->real, b->imaginary));)
COMPARATOR(0, Packet, flows, uint64_t x = (uint64_t)a->source << 32 | a->target, y = (uint64_t)b->source << 32 | b->target;
           return x != y ? ORDER(x, y) : (int)a->port - (int)b->port;)
COMPARATOR(0, unsigned, by_last_digit, return *a % 10 != *b % 10 ? (int)(*a % 10) - (int)(*b % 10) : ORDER(*a, *b);)
COMPARATOR(0, Pair, z_order, uint32_t x = (uint32_t)(a->key ^ b->key), y = (uint32_t)(a->value ^ b->value);
           return x < y && x < (x ^ y) ? ORDER(a->value, b->value) : ORDER(a->key, b->key);)
COMPARATOR(0, Pair, by_key_and_value, return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->value, b->value);)
COMPARATOR(TEXT, Line, by_ending, size_t i = strlen(a->text), k = strlen(b->text);
           while (i && k) { int d = a->text[--i] - b->text[--k]; if (d) return d; } return (int)i - (int)k;)
COMPARATOR(TEXT, Line, naturally, const char *p = a->text, *q = b->text;
           while (*p && *q) { if (isdigit(*p) && isdigit(*q)) { int x = 0, y = 0;
           while (isdigit(*p)) x = 10 * x + *p++ - '0'; while (isdigit(*q)) y = 10 * y + *q++ - '0'; if (x != y) return x - y; }
           else if (tolower(*p) != tolower(*q)) return tolower(*p) - tolower(*q); else p++, q++; } return *p - *q;)
COMPARATOR(TEXT, Line, by_second_word, const char *p = strrchr(a->text, ' '), *q = strrchr(b->text, ' '); return strcmp(p ? p + 1 : "", q ? q + 1 : "");)
COMPARATOR(TEXT, Line, by_number_in_text, return atoi(a->text) - atoi(b->text);)

static float area(const Shape *s)
{
    switch (s->kind) {
    case CIRCLE: return 3.14159f * s->a * s->a;
    case SQUARE: return s->a * s->a;
    case TRIANGLE: return s->a * s->b / 2;
    case RING: return 3.14159f * (s->a * s->a - s->b * s->b);
    case LINE: return s->a / 100;
    case DOT: return 1;
    }
    return 0;
}
COMPARATOR(0, Shape, by_area, return ORDER(area(a), area(b));)

CASE(0, bool, is_private, (const Packet *p), { return p->source >> 24 == 10 || p->source >> 20 == 0xAC1 || p->source >> 16 == 0xC0A8; })
CASE(0, bool, is_web, (Packet p), { switch (p.port) { case 80: case 443: case 8080: case 8443: return p.protocol == 6; default: return false; } })
CASE(0, bool, is_armstrong, (uint16_t n), { int sum = 0; for (int x = n; x; x /= 10) sum += x % 10 * (x % 10) * (x % 10); return sum == n; })
CASE(SMALL, bool, is_perfect, (int n), { int sum = 0; for (int d = 1; d < n; d++) if (n % d == 0) sum += d; return sum == n; })
CASE(0, bool, is_happy, (unsigned n), { for (int k = 0; k < 30 && n != 1; k++) { unsigned s = 0; for (; n; n /= 10) s += n % 10 * (n % 10); n = s; } return n == 1; })
CASE(0, bool, is_small_prime, (int n), { static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41};
     for (size_t k = 0; k < sizeof primes / sizeof *primes; k++) if (primes[k] == n) return true; return false; })
CASE(0, bool, spans_meet, (Span a, Span b), { return fmax(a.low, b.low) <= fmin(a.high, b.high); })
CASE(TEXT, bool, mentions, (const Line *line), { return strstr(line->text, "ab") != NULL; })
CASE(TEXT, bool, is_blank_line, (const Line *line), { return line->text[strspn(line->text, " \t")] == '\0'; })
CASE(TEXT, bool, reads_both_ways, (const Line *line), { const char *p = line->text, *q = p + strlen(p); while (q - p > 1) if (*p++ != *--q) return false; return true; })

CASE(0, int, fizz, (unsigned n), { switch (n % 5) { case 0: return n / 5; case 1: return n * 3; case 2: return n - 7; case 3: return ~n; case 4: return n >> 2; } return 0; })
CASE(SMALL, int, days_before, (int month), { static const int days[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334}; return days[month % 12]; })
CASE(0, char, initial_of_day, (unsigned day), { static const char *const names[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"}; return names[day % 7][0]; })
CASE(0, int, roman_length, (uint16_t n), { const int values[] = {1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}; int length = 0;
     for (int k = 0; k < 13; k++) for (; n >= values[k]; n -= values[k]) length += 1 + k % 2; return length; })
CASE(0, uint32_t, digits_sorted, (uint32_t n), { char d[10]; int count = 0; do d[count++] = n % 10; while (n /= 10);
     for (int i = 0; i < count; i++) for (int k = i + 1; k < count; k++) if (d[k] < d[i]) { char t = d[i]; d[i] = d[k], d[k] = t; }
     for (int i = 0; i < count; i++) n = 10 * n + d[i]; return n; })
CASE(0, uint32_t, murmur, (uint64_t key), { uint32_t h = 17; const unsigned char *p = (const unsigned char *)&key;
     for (size_t k = 0; k < sizeof key; k++) h = (h ^ p[k]) * 0x5bd1e995, h ^= h >> 15; return h; })
CASE(0, uint16_t, to_half, (float x), { uint32_t u; memcpy(&u, &x, 4); int e = (int)(u >> 23 & 255) - 112;
     return (uint16_t)((u >> 16 & 0x8000) | (e <= 0 ? 0 : e >= 31 ? 0x7c00 : e << 10 | (u >> 13 & 1023))); })
CASE(0, uint8_t, mu_law, (int16_t x), { int sign = x < 0 ? 128 : 0, m = abs(x) + 132, e = 7; if (m > 32767) m = 32767;
     for (int mask = 0x4000; !(m & mask) && e > 0; mask >>= 1) e--; return (uint8_t) ~(sign | e << 4 | (m >> (e + 3) & 15)); })
CASE(0, float, sigmoid, (float x), { return 1 / (1 + expf(-x)); })
CASE(0, float, gelu, (float x), { return 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x))); })
CASE(0, double, decibels, (double x), { return 20 * log10(fabs(x) + 1e-12); })
CASE(0, float, to_linear, (float c), { return c <= 0.04045f ? c / 12.92f : powf((c + 0.055f) / 1.055f, 2.4f); })
CASE(0, double, wrapped_angle, (double x), { x = fmod(x, 360); return x < 0 ? x + 360 : x; })
CASE(0, double, sine_series, (double x), { double term = x, sum = x; for (int k = 1; k < 10; k++) term *= -x * x / (2 * k * (2 * k + 1)), sum += term; return sum; })
CASE(0, int, bin_of, (float x), { int k = (int)((x + 4) * 8); return k < 0 ? 0 : k > 63 ? 63 : k; })
CASE(0, Time, tidied, (Time t), { t.seconds += t.nanoseconds / 1000000000, t.nanoseconds %= 1000000000; if (t.nanoseconds < 0) t.nanoseconds += 1000000000, t.seconds--; return t; })
CASE(0, Vector3, to_hsv, (Rgb c), { float r = c.r / 255.f, g = c.g / 255.f, b = c.b / 255.f, v = fmaxf(r, fmaxf(g, b)), d = v - fminf(r, fminf(g, b));
     return (Vector3){d == 0 ? 0 : v == r ? (g - b) / d : v == g ? 2 + (b - r) / d : 4 + (r - g) / d, v == 0 ? 0 : d / v, v}; })
CASE(0, int, strongest, (const Features *f), { int best = 0; for (int k = 1; k < 16; k++) if (f->at[k] > f->at[best]) best = k; return best; })
CASE(BOUND, float, weighted, (const Features *f, const float *weights), { float sum = 0; for (int k = 0; k < 16; k++) sum += f->at[k] * weights[k]; return sum; })
CASE(BOUND, int, nearest_centre, (Point p, const Point *centres), { int best = -1; float least = INFINITY;
     for (int k = 0; k < BOUND_LENGTH; k++) { float x = p.x - centres[k].x, y = p.y - centres[k].y; if (x * x + y * y < least) least = x * x + y * y, best = k; } return best; })
CASE(TEXT, int, words_in, (const Line *line), { int count = 0; bool within = false; for (int k = 0; line->text[k]; k++) count += !within && line->text[k] != ' ', within = line->text[k] != ' '; return count; })
CASE(SMALL, int, collatz_by_recursion, (long n), { return n <= 1 ? 0 : 1 + collatz_by_recursion(n % 2 ? 3 * n + 1 : n / 2); })
CASE(0, int, ones_by_recursion, (uint32_t n), { return n ? (int)(n & 1) + ones_by_recursion(n >> 1) : 0; })

CASE(0, Sample, mixed, (Sample a, Sample b), { int l = a.left + b.left, r = a.right + b.right;
     return (Sample){l > 32767 ? 32767 : l < -32768 ? -32768 : l, r > 32767 ? 32767 : r < -32768 ? -32768 : r}; })
CASE(0, Compensated, compensated_sum, (Compensated a, Compensated b), { float s = a.sum + b.sum, v = s - a.sum; return (Compensated){s, a.error + b.error + (a.sum - (s - v)) + (b.sum - v)}; })
CASE(0, Podium, top_three, (Podium a, Podium b), { Podium c; int i = 0, j = 0; for (int k = 0; k < 3; k++) c.top[k] = a.top[i] >= b.top[j] ? a.top[i++] : b.top[j++]; return c; })
CASE(0, Span, span_product, (Span a, Span b), { double p[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}; Span s = {p[0], p[0]};
     for (int k = 1; k < 4; k++) s.low = p[k] < s.low ? p[k] : s.low, s.high = p[k] > s.high ? p[k] : s.high; return s; })
CASE(0, double, log_sum, (double a, double b), { return a > b ? a + log1p(exp(b - a)) : b + log1p(exp(a - b)); })
CASE(0, uint16_t, ones_complement_sum, (uint16_t a, uint16_t b), { uint32_t s = (uint32_t)a + b; return (uint16_t)(s + (s >> 16)); })
CASE(0, Features, greatest_features, (Features a, Features b), { for (int k = 0; k < 16; k++) a.at[k] = fmaxf(a.at[k], b.at[k]); return a; })
CASE(TEXT, Line, later_line, (Line a, Line b), { return strcmp(a.text, b.text) < 0 ? b : a; })
CASE(TEXT, int, edit_distance, (const Name *a, const Name *b), { int n = (int)strlen(a->first), m = (int)strlen(b->first), d[9][9];
     for (int i = 0; i <= n; i++) for (int k = 0; k <= m; k++) { if (!i || !k) { d[i][k] = i + k; continue; }
     int best = d[i - 1][k - 1] + (a->first[i - 1] != b->first[k - 1]); if (d[i - 1][k] + 1 < best) best = d[i - 1][k] + 1;
     d[i][k] = d[i][k - 1] + 1 < best ? d[i][k - 1] + 1 : best; } return d[n][m]; })
