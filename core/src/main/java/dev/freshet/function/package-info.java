/** How functions are declared, looked up and bound to the types of their arguments. */
@NullMarked
package dev.freshet.function;

import org.jspecify.annotations.NullMarked;
