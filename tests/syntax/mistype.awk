# Writes `count` copies of its input to `folder`, each with a few seeded slips of the hand.
function random(limit) {
    seed = (seed * 16807) % 2147483647
    return seed % limit
}

{ text = text $0 "\n" }

END {
    marks = split("( ) [ ] { } , : = * . ; ' \" \\ # ! if else for in not lambda as f' 0", mark, " ")
    mark[++marks] = "\n"
    mark[++marks] = "\r"
    mark[++marks] = "\t"
    mark[++marks] = ""
    for (copy = 1; copy <= count; copy++) {
        result = text
        for (slips = 1 + random(3); slips > 0; slips--) {
            at = 1 + random(length(result))
            if (substr(result, at - 1, 6) ~ /[^\t\n -~]/) continue # inside a wide character
            result = substr(result, 1, at) mark[1 + random(marks)] substr(result, at + 1 + random(3))
        }
        file = sprintf("%s/%04d.py", folder, copy)
        printf "%s", result > file
        close(file)
    }
}
