pluginManagement {
    repositories {
        mavenCentral()
    }
}
