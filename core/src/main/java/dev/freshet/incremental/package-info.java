/** Splits a view's plan into stages and derives their changes, without knowing which engine will run them. */
@NullMarked
package dev.freshet.incremental;

import org.jspecify.annotations.NullMarked;
