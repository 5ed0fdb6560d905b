package dev.freshet.function.primitive;

import java.util.List;

/**
 * Names the declared function that a term came from, so that a view's fingerprint need not depend on the term's tree.
 *
 * @param revision counts the changes to the function's results
 * @param arguments have the types and the constants that the declaration saw
 */
public record Signature(String function, int revision, List<Term> arguments) {}
