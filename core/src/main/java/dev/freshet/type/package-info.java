/** ClickHouse's types, and their values in Java and as text. */
@NullMarked
package dev.freshet.type;

import org.jspecify.annotations.NullMarked;
