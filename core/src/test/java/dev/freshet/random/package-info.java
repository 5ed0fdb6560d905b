/**
 * Random queries kept as managed views under random histories, and checked through SQL alone. {@link
 * dev.freshet.random.Search} says how to run a long search.
 */
@NullMarked
package dev.freshet.random;

import org.jspecify.annotations.NullMarked;
