# Turns a tool's --help into a manual page, or into completions for a shell.
#
#   TOOL --help | awk -v tool=TOOL -v version=VERSION -v form=man|bash|zsh -f manual.awk

function trim(text) {
    sub(/^ +/, "", text)
    sub(/ +$/, "", text)
    return text
}

# An option's line has its spellings, perhaps a value, then two spaces and what it does.
function add_option(line,    gap, words, count, i) {
    line = trim(line)
    gap = index(line, "  ")
    options++
    heading[options] = gap ? substr(line, 1, gap - 1) : line
    meaning[options] = gap ? trim(substr(line, gap)) : ""
    count = split(heading[options], words, /,? /)
    for (i = 1; i <= count; i++) {
        if (words[i] ~ /^-/) spellings[options] = trim(spellings[options] " " words[i])
        else value[options] = words[i]
    }
}

/^[Uu]sage: / { usage = substr($0, 8); next }
/^[A-Z][a-z ]*:$/ { section = toupper(substr($0, 1, length($0) - 1)); next }
section == "" && summary == "" { summary = $0; sub("^" tool ": ", "", summary); next }
section == "" { description = description $0 "\n"; next }
$0 == "" { next }
section == "OPTIONS" && /^ +-/ { add_option($0); next }
section == "OPTIONS" { meaning[options] = trim(meaning[options] " " trim($0)); next }
{ body[section] = body[section] trim($0) "\n" }

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/\n\./, "\n\\\\\\&.", text)
    gsub(/^\n+|\n+$/, "", text)
    return text
}

function write_man(    i) {
    sub(/\.$/, "", summary)
    printf ".TH %s 1 \"\" \"pyvm %s\"\n", toupper(tool), version
    printf ".SH NAME\n%s \\- %s\n", tool, roff(tolower(substr(summary, 1, 1)) substr(summary, 2))
    printf ".SH SYNOPSIS\n%s\n.SH DESCRIPTION\n%s\n.SH OPTIONS\n", roff(usage), roff(description)
    for (i = 1; i <= options; i++) printf ".TP\n\\fB%s\\fR\n\\&%s\n", roff(heading[i]), roff(meaning[i])
    printf ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(body["EXAMPLES"])
    if ("EXIT STATUS" in body) printf ".SH EXIT STATUS\n%s\n", roff(body["EXIT STATUS"])
    print ".SH SEE ALSO\npytok(1), pyparse(1), pyast(1), pycomp(1), pydis(1), pyvm(1)"
}

function choices(i,    list) {
    list = value[i]
    return gsub(/\|/, " ", list) ? list : ""
}

function write_bash(    i, all, pattern) {
    printf "_%s() {\n    local words=\n    case $3 in\n", tool
    for (i = 1; i <= options; i++) {
        all = all " " spellings[i]
        pattern = spellings[i]
        gsub(/ /, " | ", pattern)
        if (choices(i) != "") printf "    %s) words='%s' ;;\n", pattern, choices(i)
    }
    printf "    *) [[ $2 != -* ]] || words='%s' ;;\n    esac\n", trim(all)
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}"
    printf "complete -o default -F _%s %s\n", tool, tool
}

function write_zsh(    i, j, count, names, text, action) {
    printf "#compdef %s\n\n_arguments -s \\\n", tool
    for (i = 1; i <= options; i++) {
        text = meaning[i]
        gsub(/[][]/, "\\\\&", text)
        gsub(/'/, "'\"'\"'", text)
        action = choices(i) != "" ? "(" choices(i) ")" : value[i] == "FILE" ? "_files" : " "
        count = split(spellings[i], names, " ")
        for (j = 1; j <= count; j++)
            printf "    '%s[%s]%s' \\\n", names[j], text, value[i] == "" ? "" : ":value:" action
    }
    print "    '*:file:_files'"
}

END {
    if (form == "man") write_man()
    else if (form == "bash") write_bash()
    else write_zsh()
}
