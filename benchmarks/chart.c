#include "benchmarks/chart.h"

#include <math.h>
#include <stdio.h>

enum { MOST_BARS = 32, LINE = 20, TOP = 44, LABELS = 500, DOUBLING = 84, LOWEST_POWER = -1, HIGHEST_POWER = 3 };

typedef struct {
    const Row *row;
    const Peer *peer;
    double ratio;
} Bar;

static Bar bars[MOST_BARS];
static size_t bar_count;

/* A yardstick does other work, so it is no competitor. */
void chart_add(const Row *row, const Measurement *result)
{
    Bar bar = {row, NULL, INFINITY};
    for (size_t k = 0; k < result->peer_count && !result->failure; k++) {
        const double ratio = result->seconds[1 + k] / result->seconds[0];
        if (!row->peers[k].yardstick && ratio < bar.ratio) {
            bar.peer = &row->peers[k];
            bar.ratio = ratio;
        }
    }
    if (row->headline && bar.peer && bar_count < MOST_BARS)
        bars[bar_count++] = bar;
}

static double x_of(double ratio)
{
    return LABELS + DOUBLING * (fmin(fmax(log2(ratio), LOWEST_POWER), HIGHEST_POWER) - LOWEST_POWER);
}

static void put_escaped(FILE *file, const char *text)
{
    for (; *text; text++)
        *text == '<' || *text == '&' ? fprintf(file, "&#%d;", *text) : fputc(*text, file);
}

static void draw_bar(FILE *file, const Bar *bar, size_t y)
{
    const double one = x_of(1);
    const double end = x_of(bar->ratio);
    fprintf(file, "<text x='%d' y='%zu' text-anchor='end'>", LABELS - 8, y + LINE - 8);
    put_escaped(file, bar->row->name);
    fputs(" / ", file);
    put_escaped(file, bar->peer->name);
    fprintf(file, "</text><rect x='%.1f' y='%zu' width='%.1f' height='%d' fill='%s'/>", fmin(one, end), y,
            fmax(fabs(end - one), 1), LINE - 4, bar->ratio >= 1 ? "#2a7ab0" : "#d0602a");
    fprintf(file, "<text x='%.1f' y='%zu'>%.2f</text>\n", fmax(one, end) + 4, y + LINE - 8, bar->ratio);
}

bool chart_save(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    const size_t height = TOP + bar_count * LINE + LINE;
    fprintf(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%zu' font-family='sans-serif' font-size='11'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='%d' y='16' font-weight='bold'>The fastest peer's time over Ramjet's</text>\n",
        x_of(INFINITY) + DOUBLING, height, LABELS);
    for (int power = LOWEST_POWER; power <= HIGHEST_POWER; power++)
        fprintf(file, "<path d='M%.0f %dV%zu' stroke='%s'/><text x='%.0f' y='%d' text-anchor='middle'>%g</text>\n",
                x_of(exp2(power)), TOP - 4, height - LINE, power ? "#ddd" : "black", x_of(exp2(power)), TOP - 8,
                exp2(power));
    for (size_t k = 0; k < bar_count; k++)
        draw_bar(file, &bars[k], TOP + k * LINE);
    fputs("</svg>\n", file);
    return fclose(file) == 0;
}
