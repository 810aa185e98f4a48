/* A program written for qsort, in which only that name has changed. The comparator follows two pointers to a
 * string, and reads a global. */
#include <string.h>

#include "example.h"

enum { N = 20000, NAME_BYTES = 16 };

typedef struct {
    char *name;
    int team;
} player;

static int team_scores[] = {7, 12, 3, 9};

static int by_score_and_name(const void *left, const void *right)
{
    const player *a = *(player *const *)left;
    const player *b = *(player *const *)right;
    if (a->team != b->team)
        return team_scores[b->team] - team_scores[a->team];
    return strcmp(a->name, b->name);
}

int main(void)
{
    static char names[N][NAME_BYTES];
    static player players[N];
    static player *ranking[N];
    static player *want[N];
    for (unsigned i = 0; i < N; i++) {
        snprintf(names[i], NAME_BYTES, "%x", i * 2654435761U);
        players[i] = (player){names[i], (int)(i % 4)};
        ranking[i] = &players[i];
        want[i] = &players[i];
    }

    /* There is no context to make, and no status to check. */
    rj_qsort((void *)ranking, N, sizeof(player *), by_score_and_name);
    printf("first: %s of team %d\n", ranking[0]->name, ranking[0]->team);
    printf("%s\n", rj_explain(rj_default()));

    qsort((void *)want, N, sizeof(player *), by_score_and_name);
    return verdict(memcmp((void *)ranking, (void *)want, sizeof want) == 0);
}
