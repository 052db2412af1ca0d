/** Tells an OpenLineage receiver what runs read and wrote. */
@NullMarked
package io.incremental.nifi.openlineage;

import org.jspecify.annotations.NullMarked;
