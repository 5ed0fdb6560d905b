/** The names that a query can use: columns in scope, and aliases. */
@NullMarked
package dev.freshet.analyze.names;

import org.jspecify.annotations.NullMarked;
