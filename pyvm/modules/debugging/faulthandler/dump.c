/* Writes Python stacks with no more than write(). */
#include "pyvm/modules/debugging/faulthandler/dump.h"

#include <pthread.h>

#include "lib/base/ascii.h"
#include "lib/base/file.h"
#include "pyvm/interp/tiers.h"
#include "pyvm/objects/lifecycle/collection.h"
#include "pyvm/objects/text/str.h"

enum { MOST_FRAMES = 100, MOST_THREADS = 100, LONGEST_NAME = 500 };

static bool dump_bytes(int descriptor, const char *data, size_t length) {
    return file_write_descriptor(descriptor, (Text){data, length});
}

void dump_text(int descriptor, const char *text) {
    dump_bytes(descriptor, text, strlen(text));
}

static void dump_number(int descriptor, uint64_t number, unsigned base, size_t width) {
    char digits[24];
    size_t start = sizeof digits;
    for (; number > 0 || sizeof digits - start < width; number /= base)
        digits[--start] = HEX_DIGITS[number % base];
    dump_bytes(descriptor, digits + start, sizeof digits - start);
}

static void dump_name(int descriptor, Value name) {
    for (ssize_t index = 0; index < str_length(name) && index < LONGEST_NAME; index++) {
        uint32_t character = str_character(name, index);
        if (character >= ' ' && character <= '~') {
            dump_bytes(descriptor, &(char){(char)character}, 1);
            continue;
        }
        size_t width = character <= 0xFF ? 2 : character <= 0xFFFF ? 4 : 8;
        dump_text(descriptor, width == 2 ? "\\x" : width == 4 ? "\\u" : "\\U");
        dump_number(descriptor, character, 16, width);
    }
    if (str_length(name) > LONGEST_NAME) dump_text(descriptor, "...");
}

static void dump_place(int descriptor, const Code *code, int line) {
    dump_text(descriptor, "  File \"");
    dump_name(descriptor, code->filename);
    dump_text(descriptor, "\", line ");
    if (line >= 0)
        dump_number(descriptor, (uint64_t)line, 10, 1);
    else
        dump_text(descriptor, "???");
    dump_text(descriptor, " in ");
    dump_name(descriptor, code->name);
    dump_text(descriptor, "\n");
}

static void dump_frame(int descriptor, const Frame *frame) {
    if (!(frame->flags & FRAME_COMPILED))
        return dump_place(descriptor, frame_code(frame), frame_line(frame));
    FramePlace places[MOST_FRAMES];
    for (int index = 0, count = jit_locate(frame, NULL, places, MOST_FRAMES); index < count;
         index++)
        dump_place(descriptor, places[index].routine->code,
                   line_of_step(places[index].routine, places[index].step));
}

static void dump_frames(int descriptor, const Thread *thread) {
    dump_text(descriptor, " (most recent call first):\n");
    if (thread == current_thread && collector.is_running)
        dump_text(descriptor, "  Garbage-collecting\n");
    const Frame *frame = thread->frame;
    if (!frame) dump_text(descriptor, "  <no Python frame>\n");
    for (int count = 0; frame && count < MOST_FRAMES; count++, frame = frame->previous)
        dump_frame(descriptor, frame);
    if (frame) dump_text(descriptor, "  ...\n");
}

void dump_stacks(int descriptor, bool of_all) {
    const Thread *thread = all_threads;
    for (int count = 0; thread && count < MOST_THREADS; count++, thread = thread->next) {
        bool is_caller = thread->identifier == (uint64_t)pthread_self();
        if (!of_all && !is_caller) continue;
        if (of_all) {
            dump_text(descriptor, count > 0 ? "\n" : "");
            dump_text(descriptor, is_caller ? "Current thread 0x" : "Thread 0x");
            dump_number(descriptor, thread->identifier, 16, 16);
        } else {
            dump_text(descriptor, "Stack");
        }
        dump_frames(descriptor, thread);
    }
    if (thread && of_all) dump_text(descriptor, "...\n");
}
