/* Functions of two elements, as programs have them. */
#include "tests/lift/corpus/types.h"

CASE(0, int, greater_int, (int a, int b), { return a > b ? a : b; })
CASE(0, uint8_t, saturating_bytes, (uint8_t a, uint8_t b), { return a + b > 255 ? 255 : a + b; })
CASE(0, uint64_t, saturating_words, (uint64_t a, uint64_t b), { return a + b < a ? UINT64_MAX : a + b; })
CASE(0, int64_t, euclid, (int64_t a, int64_t b), { return b == 0 ? a : euclid(b, a % b); })
CASE(0, uint32_t, least_multiple, (uint32_t a, uint32_t b), { uint32_t x = a, y = b; while (y) { uint32_t r = x % y; x = y, y = r; } return a / x * b; })
CASE(0, uint64_t, binary_gcd, (uint64_t a, uint64_t b), { if (!a || !b) return a | b; int twos = __builtin_ctzll(a | b); a >>= __builtin_ctzll(a);
     while (b) { b >>= __builtin_ctzll(b); if (a > b) { uint64_t t = a; a = b, b = t; } b -= a; } return a << twos; })
CASE(0, uint64_t, times_modulo, (uint64_t a, uint64_t b), { return (uint64_t)((unsigned __int128)a * b % 0xFFFFFFFF00000001); })
CASE(0, uint32_t, power_modulo, (uint32_t base, uint32_t n), { uint64_t r = 1, x = base; for (; n; n >>= 1, x = x * x % 1000000007) if (n & 1) r = r * x % 1000000007; return (uint32_t)r; })
CASE(0, uint8_t, galois_product, (uint8_t a, uint8_t b), { uint8_t p = 0; for (; b; b >>= 1, a = (uint8_t)(a << 1 ^ (a & 128 ? 27 : 0))) p ^= b & 1 ? a : 0; return p; })
CASE(0, int, floor_division, (int a, int b), { return a / b - (a % b != 0 && (a < 0) != (b < 0)); })
CASE(0, uint32_t, shifted_by, (uint32_t a, uint32_t b), { return a << b % 32 | a >> (-b % 32); })
CASE(0, bool, either, (bool a, bool b), { return a || b; })
CASE(0, float, larger_magnitude, (float a, float b), { return fabsf(b) > fabsf(a) ? b : a; })
CASE(0, double, least_number, (double a, double b), { return fmin(a, b); })
CASE(0, double, last_valid, (double a, double b), { return isnan(b) ? a : b; })
CASE(0, float, either_chance, (float a, float b), { return a + b - a * b; })
CASE(0, double, fused, (double a, double b), { return fma(a, b, 1); })
CASE(0, Point, point_sum, (Point a, Point b), { return (Point){a.x + b.x, a.y + b.y}; })
CASE(0, Point, bounds, (Point a, Point b), { return (Point){a.x < b.x ? a.x : b.x, a.y > b.y ? a.y : b.y}; })
CASE(0, Vector3, cross, (Vector3 a, Vector3 b), { return (Vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; })
CASE(0, Complex, complex_product, (Complex a, Complex b), { return (Complex){a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real}; })
CASE(0, Quaternion, hamilton, (Quaternion a, Quaternion b), { return (Quaternion){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
     a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x, a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z}; })
CASE(0, Scored, best_score, (Scored a, Scored b), { return b.score > a.score ? b : a; })
CASE(0, Placed, segmented_sum, (Placed a, Placed b), { return (Placed){a.place | b.place, b.place ? b.value : a.value + b.value}; })
CASE(0, Pair, majority, (Pair a, Pair b), { return a.key == b.key ? (Pair){a.key, a.value + b.value} : a.value > b.value ? (Pair){a.key, a.value - b.value} : (Pair){b.key, b.value - a.value}; })
CASE(0, Moments, merged_moments, (Moments a, Moments b), { double n = a.count + b.count, d = b.mean - a.mean;
     return (Moments){n, a.mean + d * b.count / n, a.squares + b.squares + d * d * a.count * b.count / n}; })
static int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
CASE(0, Stretch, best_stretch, (Stretch a, Stretch b), { return (Stretch){a.total + b.total, most(a.prefix, a.total + b.prefix),
     most(b.suffix, b.total + a.suffix), most(most(a.best, b.best), a.suffix + b.prefix)}; })
CASE(0, Matrix2, matrix_product, (Matrix2 a, Matrix2 b), { Matrix2 c = {{{0}}};
     for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++) for (int k = 0; k < 2; k++) c.m[i][j] += a.m[i][k] * b.m[k][j]; return c; })
CASE(0, Matrix3, rotation_product, (const Matrix3 *a, const Matrix3 *b), { Matrix3 c;
     for (int i = 0; i < 9; i++) { c.m[i] = 0; for (int k = 0; k < 3; k++) c.m[i] += a->m[i / 3 * 3 + k] * b->m[3 * k + i % 3]; } return c; })
CASE(0, Wide, wide_sum, (Wide a, Wide b), { uint64_t low = a.low + b.low; return (Wide){low, a.high + b.high + (low < a.low)}; })
CASE(0, Row, row_minimum, (Row a, Row b), { for (int k = 0; k < 8; k++) a.at[k] = b.at[k] < a.at[k] ? b.at[k] : a.at[k]; return a; })
CASE(0, Bins, bins_sum, (Bins a, Bins b), { for (int k = 0; k < 64; k++) a.at[k] += b.at[k]; return a; })
CASE(0, Digest, composed_states, (Digest f, Digest g), { Digest h; for (int k = 0; k < 16; k++) h.bytes[k] = g.bytes[f.bytes[k] & 15]; return h; })
CASE(0, Pixel, blended, (Pixel a, Pixel b), { int rest = 255 - b.a;
     return (Pixel){b.r + a.r * rest / 255, b.g + a.g * rest / 255, b.b + a.b * rest / 255, b.a + a.a * rest / 255}; })
CASE(0, int, hamming, (const Digest *a, const Digest *b), { int d = 0; for (int k = 0; k < 16; k++) d += a->bytes[k] != b->bytes[k]; return d; })
CASE(0, Packed, heavier, (Packed a, Packed b), { return b.weight > a.weight ? b : a; })
