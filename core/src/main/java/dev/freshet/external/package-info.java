/** One folder for each other system. Nothing else in core knows of them. */
@NullMarked
package dev.freshet.external;

import org.jspecify.annotations.NullMarked;
