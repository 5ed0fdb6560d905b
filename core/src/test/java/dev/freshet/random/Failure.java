package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** What went wrong with the owner's query, and a script that ends in the statements that show it. */
record Failure(Symptom symptom, String owner, String detail, List<String> script) {
    enum Symptom {
        WRONG_READ,
        WRONG_REWRITE,
        NOT_HYBRID,
        NOT_INCREMENTAL,
        ERROR
    }

    String report() {
        String comment = (symptom + ": " + detail)
                .lines()
                .map(line -> "-- " + line + "\n")
                .collect(joining());
        return script.stream().map(statement -> statement + ";\n").collect(joining()) + comment;
    }
}
