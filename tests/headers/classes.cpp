// What only C++ can put into the macros.
extern "C" {
#include <ramjet/ramjet.h>
}

#include <utility>
#include <vector>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
static_assert(rj_type_of(const __half).kind == RJ_F16 && rj_type_of(__nv_bfloat16).kind == RJ_BF16,
              "these are numbers");
#elif defined(__FLT16_MANT_DIG__)
__extension__ typedef _Float16 native_half;
static_assert(rj_type_of(native_half).kind == RJ_F16, "this is a number");
#endif

enum class grade : uint8_t { low, high };
struct point {
    int x, y;
};

static_assert(rj_type_of(grade).kind == RJ_U8 && rj_type_of(char16_t).kind == RJ_U16, "these are integers");
static_assert(rj_type_of(std::pair<int, double>).size == 16, "a type may have a comma in its name");

template <class T> static T sum(const std::vector<T> &items)
{
    T total = 0;
    return rj_reduce(rj_default(), rj_array(items.data(), items.size()), rj_constant(T()), rj_plus,
                     rj_scalar(&total))
               ? -1
               : total;
}

static bool by_reference(const int &x)
{
    return x > 0;
}

int main()
{
    rj_context *rj = rj_default();
    std::vector<int> numbers{3, 4, 5};
    std::vector<point> points(2);
    const rj_iter it = rj_array(numbers.data(), numbers.size());
    const rj_iter &same = it;
    if (rj_transform(rj, same, it, rj_fn(+[](int x) noexcept { return 2 * x; })) || sum(numbers) != 24)
        return 1;
    if (rj_fill(rj, rj_array(points.data(), 2), rj_constant(point{1, 2})) || points[1].y != 2)
        return 2;
    if (rj_length(rj_zip(it, same, rj_constant(grade::high))) != 3)
        return 3;
    return rj_count_if(rj, it, rj_fn(by_reference), nullptr) == RJ_OK ? 4 : 0;
}
