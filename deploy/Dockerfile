# One image with all the programs and the web app, and without Node.js. From the top of the tree:
#   docker build -f deploy/Dockerfile -t yearworm:1.5.0 .

FROM debian:12.12-slim AS build
WORKDIR /src
COPY scripts/packages/build.txt scripts/packages/
COPY scripts/packages/web.txt scripts/packages/
RUN apt-get update && cat scripts/packages/*.txt | DEBIAN_FRONTEND=noninteractive xargs \
      apt-get install -y --no-install-recommends ca-certificates
COPY . .
# A job for each core, as far as there is memory for it.
RUN cmake -S . -B build -G Ninja && bash -c '. scripts/setup.bash && compile all'
RUN cmake --install build --component programs --strip --prefix /rootfs/usr \
    && deploy/complete-rootfs /rootfs

FROM scratch
COPY --from=build /rootfs /
ENV PATH=/usr/bin YEARWORM_HOME=/tmp/yearworm
USER 65532:65532
EXPOSE 7410 7411 7412 7420 7421 7422
CMD ["yearworm-game", "--listen=0.0.0.0:7410", "--metrics-listen=0.0.0.0:7411"]
