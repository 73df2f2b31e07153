/* Suggestions by edit distance, in which a change of case costs half of any other edit. The
 * costs and limits are those of the traceback module, so that both suggest the same name. */
#include "pyvm/objects/core/attributes/suggestion.h"

#include "lib/base/ascii.h"
#include <sys/param.h>

#include "pyvm/objects/exceptions/error.h"
#include "pyvm/objects/text/str.h"

enum { EDIT_COST = 2, CASE_COST = 1, LONGEST_DIFFERENCE = 40, MOST_CANDIDATES = 750 };

static ssize_t substitution_cost(uint32_t left, uint32_t right) {
    if (left == right) return 0;
    return ascii_to_lower((int)left) == ascii_to_lower((int)right) ? CASE_COST : EDIT_COST;
}

static ssize_t edit_distance(Value left, Value right) {
    ssize_t start = 0, left_end = str_length(left), right_end = str_length(right);
    while (start < MIN(left_end, right_end) &&
           str_character(left, start) == str_character(right, start))
        start++;
    while (start < MIN(left_end, right_end) &&
           str_character(left, left_end - 1) == str_character(right, right_end - 1))
        left_end--, right_end--;
    ssize_t rows = left_end - start, columns = right_end - start;
    if (rows == 0 || columns == 0) return (rows + columns) * EDIT_COST;
    if (rows > LONGEST_DIFFERENCE || columns > LONGEST_DIFFERENCE) return INT32_MAX;
    ssize_t costs[LONGEST_DIFFERENCE + 1];
    for (ssize_t column = 0; column <= columns; column++)
        costs[column] = column * EDIT_COST;
    for (ssize_t row = 0; row < rows; row++) {
        ssize_t diagonal = costs[0];
        costs[0] += EDIT_COST;
        for (ssize_t column = 0; column < columns; column++) {
            ssize_t substituted =
                diagonal + substitution_cost(str_character(left, start + row),
                                             str_character(right, start + column));
            diagonal = costs[column + 1];
            costs[column + 1] = MIN(substituted, MIN(costs[column], diagonal) + EDIT_COST);
        }
    }
    return costs[columns];
}

/* NULL if none is close. */
static Value closest_name_peek(Value name, const Value *candidates, ssize_t count) {
    if (count >= MOST_CANDIDATES) return NULL;
    Value best = NULL;
    ssize_t best_distance = INT32_MAX;
    for (ssize_t index = 0; index < count; index++) {
        /* At most a third of the characters may change. */
        ssize_t allowed = (str_length(name) + str_length(candidates[index]) + 3) * EDIT_COST / 6;
        ssize_t distance = edit_distance(name, candidates[index]);
        if (distance == 0 || distance > allowed || distance >= best_distance) continue;
        best = candidates[index];
        best_distance = distance;
    }
    return best;
}

void *raise_unknown_keyword(Value function_name, Value keyword, const Value *candidates,
                            ssize_t count) {
    Value similar = closest_name_peek(keyword, candidates, count);
    if (!similar)
        return raise_error(TypeError, "%U() got an unexpected keyword argument '%S'", function_name,
                           keyword);
    return raise_error(TypeError,
                       "%U() got an unexpected keyword argument '%S'. Did you mean '%U'?",
                       function_name, keyword, similar);
}
