/* Gives libFuzzer's bytes to the translator of machine code. It must decline them or give a text, and no more. */
#include <stdlib.h>
#include <sys/mman.h>

#include "lib/lift/lift.h"

enum { PAGE = 4096, MOST_BYTES = 256 };

/* Only the code of a loaded object is read, so the bytes go into a page of this program's. */
__asm__(".pushsection .text; .balign 4096; fuzzed_code: .fill 4096, 1, 0xc3; .popsection");
extern unsigned char fuzzed_code[PAGE] __attribute__((visibility("hidden")));

static const Passing passings[] = {
    {RJ_I32, 4, 4, .pointer = false},
    {RJ_U8, 1, 1, .pointer = false},
    {RJ_U64, 8, 8, .pointer = false},
    {RJ_F64, 8, 8, .pointer = false},
    {RJ_BYTES, 24, 8, .pointer = true},
    {RJ_BYTES, 7, 1, .pointer = true, .writable = true},
    {RJ_F32, 4, 4, .pointer = true, .array = true},
    {RJ_I16, 2, 2, .pointer = true, .writable = true, .array = true},
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The first byte chooses the signature. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!size || size > MOST_BYTES)
        return 0;
    if (decoder_missing() || mprotect(fuzzed_code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC))
        abort();
    memset(fuzzed_code, 0xc3, MOST_BYTES);
    memcpy(fuzzed_code, bytes + 1, size - 1);
    Signature signature = {(uintptr_t)fuzzed_code, 0, 2,
                           .passings = {passings[*bytes / 64], passings[*bytes / 8 % 8], passings[*bytes % 8]}};
    signature.passings[0].writable = true;
    Translation translation;
    if (!lift(&signature, &translation) || !translation.text.length == !*translation.refusal)
        abort();
    if (!evidence_holds(&translation.evidence, translation.evidence.unloads))
        abort();
    text_free(&translation.text);
    text_free(&translation.evidence.records);
    return 0;
}
