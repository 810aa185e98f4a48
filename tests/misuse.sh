#!/bin/sh
# Misuse of the macros must not compile, even with warnings off. Each case has a twin that is right and must
# compile, so that a case cannot pass by a slip of its own.
#
#     misuse.sh INCLUDE_FOLDER COMPILER
include=$1 compiler=$2 passed=0 failed=0

compiles() {
    printf '%s\n' '#include <ramjet/ramjet.h>' "$1" | "$compiler" -std=c11 -w -I"$include" -fsyntax-only -xc - 2>"$2"
}

# What is wrong; code with an @ in it; what is right in that place; what is wrong there; words of the first errors.
refuses() {
    if compiles "${2%%@*}$3${2#*@}" /dev/stderr && ! errors=$(compiles "${2%%@*}$4${2#*@}" /dev/stdout) &&
        printf '%s\n' "$errors" | head -n 40 | grep -qi "${5:-}"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $1"
    fi
}

iterator='rj_iter f(int *p, void *bytes, rj_iter it) { return @; }'
refuses 'a number in a zip' "$iterator" 'rj_zip(it, rj_constant(3))' 'rj_zip(it, 3)'
refuses 'a pointer in a zip' "$iterator" 'rj_zip(rj_array(p, 3), it)' 'rj_zip(p, it)'
refuses 'a functor in a zip' "$iterator" 'rj_zip(it, it)' 'rj_zip(it, rj_plus)'
refuses 'an empty zip' "$iterator" 'rj_zip(it)' 'rj_zip()'
refuses 'an array of void' "$iterator" 'rj_array((char *)bytes, 3)' 'rj_array(bytes, 3)'
refuses 'a scalar of void' "$iterator" 'rj_scalar(p)' 'rj_scalar(bytes)'
refuses 'an array with its arguments swapped' "$iterator" 'rj_array(p, 3)' 'rj_array(3, p)'
refuses 'a value for a scalar' "$iterator" 'rj_scalar(p)' 'rj_scalar(*p)'
refuses 'a bit-field' 'struct s { int whole, bits : 3; }; rj_iter f(struct s *p) { return rj_field(p, @, 3); }' \
    whole bits
refuses 'an array of an incomplete type' 'struct s @; rj_iter f(struct s *p) { return rj_array(p, 3); }' '{ int x; }' ''

functor='bool odd(int x); rj_functor f(rj_iter it, int *p) { return @; }'
refuses 'a bound number' "$functor" 'rj_bind(rj_less, rj_constant(3))' 'rj_bind(rj_less, 3)'
refuses 'a bound pointer' "$functor" 'rj_bind(rj_less, rj_scalar(p))' 'rj_bind(rj_less, p)'
refuses 'an iterator for a member' "$functor" 'rj_members(rj_min, rj_max)' 'rj_members(rj_min, it)'
refuses 'a bare function for a member' "$functor" 'rj_members(rj_fn(odd))' 'rj_members(odd)'
refuses 'a functor for a function' "$functor" 'rj_fn(odd)' 'rj_fn(rj_plus)'

parameter='typedef char *string; RJ_FUNCTION(int, f, (@), { return 0; });'
refuses 'a pointer to a const pointer' "$parameter" 'const string *s' 'char *const *s'
refuses 'a pointer to a pointer' "$parameter" 'string *s' 'char **s'
refuses 'a pointer to an array' "$parameter" 'int *row' 'int (*row)[3]'
refuses 'a function pointer parameter' "$parameter" 'int x' 'int (*x)(int)'
refuses 'no parameters' "$parameter" 'int x' 'void'
eight='int a, int b, int c, int d, int e, int g, int h, int i'
refuses 'nine parameters' "$parameter" "$eight" "$eight, int j"
refuses 'a prototype that lies' 'float half(float x); RJ_PROTOTYPE(float, half, (@));' 'float x' 'double x'
unnamed='int f(int, const char *); RJ_PROTOTYPE(int, f, (@));'
refuses 'a number with no name' "$unnamed" 'int x, const char *s' 'int, const char *s' name.each.parameter
refuses 'a pointer with no name' "$unnamed" 'int x, const char *s' 'int x, const char *' name.each.parameter

echo "$passed passed, $failed failed, 0 skipped"
[ "$failed" = 0 ]
