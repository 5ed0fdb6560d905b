/** Queries that are logged, and then run again on the views that Freshet advises for them. */
@NullMarked
package dev.freshet.bench.advice;

import org.jspecify.annotations.NullMarked;
