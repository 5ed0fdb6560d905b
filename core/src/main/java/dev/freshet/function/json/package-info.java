/** Functions on JSON text. */
@NullMarked
package dev.freshet.function.json;

import org.jspecify.annotations.NullMarked;
