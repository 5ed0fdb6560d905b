/** Lookups by key, for dictionaries and Join tables. */
@NullMarked
package dev.freshet.analyze.dictionary;

import org.jspecify.annotations.NullMarked;
