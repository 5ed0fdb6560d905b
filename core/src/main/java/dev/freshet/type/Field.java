package dev.freshet.type;

/** A named, typed column of a result or a file. */
public record Field(String name, Type type) {}
