/** What the leaves of an expression stand for: columns in scope, aliases and literals. */
@NullMarked
package dev.freshet.analyze.names;

import org.jspecify.annotations.NullMarked;
