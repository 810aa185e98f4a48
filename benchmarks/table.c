/* Measures the chosen rows and prints them as a Markdown table. A wrong result or a missed floor fails the run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "benchmarks/chart.h"

enum { MOST_ROWS = 512, EXIT_USAGE = 2 };

static const Row *rows[MOST_ROWS];
static size_t row_count, measured, missed, failed;

void table_add(const Row *family, size_t count)
{
    if (row_count + count > MOST_ROWS)
        abort();
    for (size_t k = 0; k < count; k++)
        rows[row_count++] = &family[k];
}

static const char *verdict(bool met)
{
    missed += !met;
    return met ? "" : " MISSED";
}

static void print_peer(const Peer *peer, double seconds, double ours)
{
    printf(" %-16s | %9.4f | %6.2f |", peer->name, seconds * 1e3, seconds / ours);
    if (peer->floor > 0)
        printf(" %5.2f%s", peer->floor, verdict(seconds / ours >= peer->floor));
    printf("%s |\n", peer->floor > 0 ? "" : "      ");
}

static void print_ours(const Row *row, const Measurement *result)
{
    static const char *const routes[] = {"none", "CPU", "precompiled", "cached", "compiled"};
    char scratch[32] = "";
    if (result->scratch >= 0)
        snprintf(scratch, sizeof scratch, "%.2f%%%s", result->scratch * 100,
                 verdict(result->scratch <= row->scratch_limit));
    printf("| %-52s | %9.4f | %6.1f | %-11s | %7s |", row->name, result->seconds[0] * 1e3,
           (double)result->traffic / result->seconds[0] * 1e-9, routes[result->route], scratch);
}

static void print_row(const Row *row, const Measurement *result, size_t runs)
{
    if (result->skipped) {
        printf("| %-52s | skipped: it does not fit in memory |\n", row->name);
        return;
    }
    if (result->failure) {
        printf("| %-52s | FAILED: %s |\n", row->name, result->failure);
        failed++;
        return;
    }
    if (runs == 0) {
        printf("| %-52s | right |\n", row->name);
        return;
    }
    print_ours(row, result);
    if (row->most_seconds > 0) {
        printf(" %-16s | %9.0f | %6s | %5s |\n", "the limit", row->most_seconds * 1e3, "",
               verdict(result->seconds[0] <= row->most_seconds));
        return;
    }
    chart_add(row, result);
    for (size_t k = 0; k < result->peer_count; k++) {
        if (k)
            printf("| %52s | %9s | %6s | %11s | %7s |", "", "", "", "", "");
        print_peer(&row->peers[k], result->seconds[1 + k], result->seconds[0]);
    }
}

static bool is_chosen(const Row *row, char *const *filters)
{
    if (!*filters)
        return true;
    while (*filters && !strstr(row->name, *filters))
        filters++;
    return *filters != NULL;
}

static void print_heading(void)
{
    platform_describe();
    printf("Ramjet %s. A ratio is the peer's time over Ramjet's; scratch is a share of the input.\n\n",
           rj_version());
    printf("| %-52s | %9s | %6s | %-11s | %7s | %-16s | %9s | %6s | %5s |\n", "Work", "ms", "GB/s", "Route",
           "Scratch", "Peer", "ms", "Ratio", "Floor");
    puts("|---|--:|--:|---|--:|---|--:|--:|--:|");
}

static int print_table(char *const *filters, size_t runs)
{
    rj_context *rj;
    if (rj_context_create(platform_backend(), 0, &rj)) {
        fprintf(stderr, "%s\n", rj_error_message(NULL));
        return EXIT_FAILURE;
    }
    if (runs > 0)
        print_heading();
    for (size_t k = 0; k < row_count; k++) {
        if (!is_chosen(rows[k], filters))
            continue;
        const Measurement result = measure(rows[k], rj, runs);
        print_row(rows[k], &result, runs);
        fflush(stdout);
        measured++;
    }
    rj_context_destroy(rj);
    printf("\n%zu rows, %zu failed, %zu floors or limits missed\n", measured, failed, missed);
    return measured && !failed && !missed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print_names(void)
{
    for (size_t k = 0; k < row_count; k++)
        puts(rows[k]->name);
    return EXIT_SUCCESS;
}

static int print_usage(const char *program)
{
    fprintf(stderr,
            "usage: %s [-l] [-k] [-r RUNS] [-c FILE] [TEXT...]\n"
            "  TEXT     measure only the rows whose name holds one of these\n"
            "  -r RUNS  report the median of so many runs, from 1 to %d\n"
            "  -c FILE  also draw the headline ratios, as an SVG file\n"
            "  -k       only check the results, and time nothing\n"
            "  -l       list the rows\n",
            program, MOST_RUNS);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    size_t runs = 1;
    bool only_check = false;
    const char *chart = NULL;
    for (int option; (option = getopt(argc, argv, "lkr:c:")) != -1;) {
        if (option == 'l')
            return print_names();
        if (option == 'k')
            only_check = true;
        else if (option == 'c')
            chart = optarg;
        else
            runs = option == 'r' ? strtoul(optarg, NULL, 10) : 0;
        if (runs < 1 || runs > MOST_RUNS)
            return print_usage(argv[0]);
    }
    const int status = print_table(argv + optind, only_check ? 0 : runs);
    if (!chart || chart_save(chart))
        return status;
    perror(chart);
    return EXIT_FAILURE;
}
