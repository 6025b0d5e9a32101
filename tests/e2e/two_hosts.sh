#!/bin/sh
# Runs `mpirun ARGUMENTS` on two hosts, alpha and beta: network namespaces with their own names,
# joined by one veth pair and by nothing else. On beta, the folder ./private is its own.
# Start it as: unshare --map-root-user --net --uts --mount two_hosts.sh ARGUMENTS
# Exits with 77 if the hosts cannot be made.
set -u

unshare --net --uts --mount sleep 600 &
beta=$!
trap 'kill "$beta"' EXIT
while [ "$(readlink "/proc/$beta/exe")" != "$(realpath "$(command -v sleep)")" ]; do
    kill -0 "$beta" || exit 77
    sleep 0.02
done

cat >reach-beta <<END
#!/bin/sh
shift
exec nsenter --target $beta --net --uts --mount --wd="$PWD" sh -c "\$*"
END
chmod +x reach-beta
mkdir -p private

{
    hostname alpha && ip link set lo up &&
        ip link add near type veth peer name far netns "$beta" &&
        ip address add 192.0.2.1/24 dev near && ip link set near up &&
        ./reach-beta - "hostname beta && ip link set lo up && mount -t tmpfs none '$PWD/private' &&
            ip address add 192.0.2.2/24 dev far && ip link set far up"
} || exit 77

mpirun --host 192.0.2.1:2,192.0.2.2:2 --map-by node --mca plm rsh --mca plm_rsh_agent "$PWD/reach-beta" \
    --mca btl self,vader,tcp --mca btl_tcp_if_include 192.0.2.0/24 \
    --mca oob_tcp_if_include 192.0.2.0/24 --mca rtc ^hwloc "$@"
