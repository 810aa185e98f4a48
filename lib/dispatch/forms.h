/* The form in which functions go to the GPU, if they have text and follow pointers that they are given as data. */
#ifndef DISPATCH_FORMS_H
#define DISPATCH_FORMS_H

#include "lib/bindings/pointees.h"

typedef enum {
    AS_TEXT,
    AS_CODE,
    ON_TRIAL, /* As machine code, but as text if that gives up with no sign of a pointer to the host. */
} Form;

typedef struct {
    Form form;
    Pointees finding; /* That it is based on. */
} Choice;

/* For a job that has a `follower`, and whose arrays have been located. It may wait for the stream. */
Choice choose_form(const Run *run);

/* After the attempt at machine code. `is_needless` if that has shown that the text would serve. */
void learn_from_code(const Run *run, Choice choice, bool is_needless);

#endif
