/* A library of plain functions. It is built twice, with the same layout and another FACTOR, and binds lazily. */
#include <math.h>

int scaled(int x), with_bonus(int x), own_bonus(void), contested_bonus(void), with_contested_bonus(int x);

int scaled(int x)
{
    return FACTOR * x;
}

int own_bonus(void)
{
    return 100;
}

int with_bonus(int x)
{
    return (int)cbrt(x) + own_bonus();
}

/* The test's program has one too. */
int contested_bonus(void)
{
    return 100;
}

int with_contested_bonus(int x)
{
    return x + contested_bonus();
}
