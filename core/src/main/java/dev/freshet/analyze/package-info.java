/** From syntax to typed plans, by ClickHouse's rules for names, aliases and types. */
@NullMarked
package dev.freshet.analyze;

import org.jspecify.annotations.NullMarked;
